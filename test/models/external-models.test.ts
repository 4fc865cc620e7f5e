import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadEnsemble } from '../../src/models/load-ensemble.ts';
import { computeModelIdentity } from '../../src/models/model-identity.ts';
import { ModelRegistry } from '../../src/models/registry.ts';
import { resolveReaders } from '../../src/models/resolve-readers.ts';
import { readWith } from '../recognition/support.ts';
import { runCli, spawnCli } from '../support/cli.ts';
import { FAMILY_FILES, writeFiles } from '../support/external-models.ts';
import { buildFakeModelFiles, FAKE_ALPHABET } from '../support/fake-model.ts';
import { startHttpServer } from '../support/listen.ts';
import { createTempDirectory } from '../support/server.ts';

const FAKE_FILES = buildFakeModelFiles();
const COMMIT = 'c'.repeat(40);
const computeHash = (kind, ...parts) =>
  createHash(kind)
    .update(Buffer.concat(parts.map((part) => Buffer.from(part))))
    .digest('hex');

/** `corrupt` may change what a download sends, or give a number of bytes after which it hangs up. */
async function startMockHub(files, corrupt = (bytes: Buffer, _call: number): Buffer | number => bytes) {
  const ranges: string[] = [];
  const origin = await startHttpServer((request, _, response) => {
    const [, commit, path] = /resolve\/(\w+)\/(.*)/.exec(request.url);
    if (!files[path]) return response.writeHead(404).end();
    if (request.method === 'HEAD') {
      const content = Buffer.from(files[path]);
      response.setHeader('x-repo-commit', COMMIT);
      if (path.endsWith('.onnx')) {
        const linked = { 'x-linked-etag': `"${computeHash('sha256', content)}"`, 'x-linked-size': content.length };
        return response.writeHead(302, { location: 'https://storage.example/file', ...linked }).end();
      }
      if (!request.url.startsWith('/cache')) return response.writeHead(307, { location: `/cache${request.url}` }).end();
      const etag = `W/"${computeHash('sha1', `blob ${content.length}\0`, content)}"`;
      return response.writeHead(200, { etag, 'content-length': content.length }).end();
    }
    if (commit.length !== 40) return response.writeHead(404).end();
    const bytes = Buffer.from(files[path]).subarray(Number(/\d+/.exec(request.headers.range)[0]));
    const sent = path.endsWith('.onnx') ? corrupt(bytes, ranges.push(request.headers.range)) : bytes;
    response.writeHead(206, { 'content-length': bytes.length });
    if (typeof sent === 'number')
      response.write(bytes.subarray(0, sent), () => setTimeout(() => response.destroy(), 100));
    else response.end(sent);
  });
  vi.stubEnv('HF_ENDPOINT', origin);
  onTestFinished(() => vi.unstubAllEnvs());
  return { ranges };
}

const resolveModels = (data: string, ...model: string[]) =>
  resolveReaders(new ModelRegistry(data), { model }, () => {});
const prefixPaths = (directory: string, files) =>
  Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${directory}/${name}`, bytes]));

test('a short name is downloaded with progress, listed, used offline and removed', async () => {
  await startMockHub(prefixPaths('models/squiddle_PP-OCRv6_tiny_rec', FAMILY_FILES.kraken()));
  const data = createTempDirectory();
  const getListEntry = async () =>
    JSON.parse((await runCli('models', '--json', '--data', data)).stdout).find(({ name }) => name === 'kraken-tiny');
  expect(await getListEntry()).toMatchObject({
    state: 'to download',
    licence: 'Apache-2.0',
    megabytes: 3,
    scripts: expect.arrayContaining(['Hebrew']),
  });
  expect(await runCli('models', 'get', 'kraken-tiny', '--data', data)).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/Downloading kraken-tiny: .* MB/),
  });
  expect(await getListEntry()).toMatchObject({ state: 'installed', megabytes: 0, calibrated: false });
  const { ranges } = await startMockHub({});
  expect((await readWith(await resolveModels(data, 'Kraken-Tiny'))).errors).toBeLessThan(0.08);
  expect(ranges).toEqual([]);
  expect((await runCli('models', 'remove', 'kraken-tiny', '--data', data)).status).toBe(0);
  expect(await getListEntry()).toMatchObject({ state: 'to download' });
});

test('a repository is recognized by its files, and an interrupted download resumes', async () => {
  const { ranges } = await startMockHub(FAMILY_FILES['de-htr-2'](), (bytes, call) => (call === 1 ? 5000 : bytes));
  const readers = await resolveModels(createTempDirectory(), 'someone/hand-reader');
  expect(ranges).toEqual(['bytes=0-', 'bytes=5000-']);
  expect((await readWith(readers)).errors).toBeLessThan(0.08);
});

test('a download that is not the pinned or the promised file is refused, and nothing is installed', async () => {
  const data = createTempDirectory();
  await startMockHub(FAMILY_FILES['de-htr-2']());
  await expect(resolveModels(data, 'de-htr-2')).rejects.toThrow(/expected the hash b576a0a1\w+, but found \w{64}/);
  await startMockHub(FAMILY_FILES.paddle(), (bytes) => bytes.toReversed());
  await expect(resolveModels(data, 'someone/print')).rejects.toThrow(/expected the hash \w{64}, but found/);
  expect(new ModelRegistry(data).listInstalled()).toEqual([{ name: 'dubia' }, { name: 'dubia-fast' }]);
});

test("a hub's descriptor can name neither a file outside its directory nor a server", async () => {
  await startMockHub({ 'reader.json': JSON.stringify({ like: 'paddle', weights: '../../dubia.sqlite' }) });
  await expect(resolveModels(createTempDirectory(), 'someone/a')).rejects.toThrow(
    /weights: give the name of a file in the same directory/,
  );
  await startMockHub({ 'reader.json': JSON.stringify({ kind: 'chat' }) });
  await expect(resolveModels(createTempDirectory(), 'someone/b')).rejects.toThrow(/runs on a server/);
});

test('a descriptor file adds a model, however it was saved', async () => {
  const descriptor = {
    weights: 'net.onnx',
    alphabet: { file: 'letters.txt' },
    height: 48,
    mean: [1],
    deviation: [-1],
    output: 'probabilities',
  };
  const directory = writeFiles(createTempDirectory(), {
    'net.onnx': FAKE_FILES['recogniser.onnx'],
    'letters.txt': `\ufeff${FAKE_ALPHABET.join('\r\n')}\r\n\r\n`,
    'Mine.JSON': `\ufeff${JSON.stringify(descriptor, null, 2).replaceAll('\n', '\r\n')}`,
  });
  const readers = await resolveModels(createTempDirectory(), join(directory, 'Mine.JSON'));
  expect(readers[0].name).toBe('Mine');
  expect((await readWith(readers)).errors).toBeLessThan(0.08);
});

const CLASS_COUNT = FAKE_ALPHABET.length + 1;
test.each([
  ['native', { 'recogniser.onnx': undefined }, /recogniser.onnx: expected this file, but it cannot be read \(ENOENT\)/],
  [
    'native',
    { 'recogniser.onnx': 'version https://git-lfs' },
    /recogniser.onnx: expected an ONNX model, but found 23 bytes/,
  ],
  [
    'native',
    { 'alphabet.json': '["a", " "]' },
    new RegExp(`expected an output of \\[1, 16, 3\\], but found \\[1, 16, ${CLASS_COUNT}\\]`),
  ],
  ['native', { 'alphabet.json': '{}' }, /alphabet.json: expected a JSON list of characters, but found 2 bytes/],
  ['native', { 'language.br': FAKE_FILES['lexicon.br'] }, /language.br: expected a language model/],
  [
    'native',
    { 'lexicon.br': FAKE_FILES['lexicon.br'].slice(0, 99) },
    /lexicon.br: expected Brotli data, but found 99 bytes/,
  ],
  [
    'native',
    { 'detector.onnx': FAKE_FILES['recogniser.onnx'] },
    /detector.onnx: expected it to take an image of \[1, 1, 64, 64\]/,
  ],
  [
    'kraken',
    { 'dict.txt': ' \na\n' },
    new RegExp(`expected an output of \\[1, frames, 3\\], but found \\[1, \\d+, ${CLASS_COUNT}\\]`),
  ],
  [
    'kraken',
    { 'squiddle.json': '{"input": {"height": 128}}' },
    /an image of \[1, 3, 128, 256\].*Got: 128 Expected: 96/,
  ],
  ['paddle', { 'inference.yml': 'Global: {}' }, /expected a list of letters at PostProcess.character_dict/],
  ['paddle', { 'reader.json': '{"like": "paddle", "hieght": 48}' }, /Unrecognized key: "hieght"/],
])('a broken %s model says what was expected and what was found (%#)', async (kind, changes, message) => {
  const path = createTempDirectory();
  if (kind === 'native') writeFiles(path, FAKE_FILES);
  else writeFiles(path, FAMILY_FILES[kind]());
  for (const [name, content] of Object.entries(changes))
    content ? writeFiles(path, { [name]: content }) : rmSync(join(path, name));
  await expect(loadEnsemble({ readers: [{ name: 'broken', path }] })).rejects.toThrow(message);
});

test('a broken model stops the command at once, before any page is queued', async () => {
  const path = writeFiles(createTempDirectory(), { ...FAMILY_FILES.kraken(), 'dict.txt': ' \na\n' });
  const data = createTempDirectory();
  const { status, stderr } = await runCli('read', 'iiif/demo/manifest.json', '--model', path, '--data', data);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^dubia: The model .* expected an output/)]);
  expect(existsSync(join(data, 'dubia.sqlite'))).toBe(false);
});

test.each([
  [['--model', 'dubia', '--model', 'dubia-fast'], /named twice/],
  [['--model', 'comma-qwen'], /runs on a server. Add its address/],
  [['--model', 'vlm@http://me:secret@127.0.0.1:9/v1'], /key in DUBIA_API_KEY/],
  [['--model', 'a@http://127.0.0.1:9', '--model', 'b@http://127.0.0.1:10'], /would go to several servers/],
  [['--scope', 'line'], /for a vision-language model/],
])('%j is wrong usage', async (flags, message) => {
  const { status, stderr } = await spawnCli(
    ['read', 'iiif/demo/manifest.json', '--data', createTempDirectory(), ...flags],
    {
      DUBIA_API_KEY: 'k',
    },
  ).ended;
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain('secret');
});

test("a model's identity follows its files, not their location", () => {
  const [here, there] = [0, 1].map(() => writeFiles(createTempDirectory(), FAMILY_FILES.kraken()));
  const hashModelAt = (path: string) => computeModelIdentity({ readers: [{ name: 'a', path }] }).hash;
  expect(hashModelAt(here)).toBe(hashModelAt(there));
  writeFiles(there, { 'dict.txt': ' \na\n' });
  expect(hashModelAt(here)).not.toBe(hashModelAt(there));
});
