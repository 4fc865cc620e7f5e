// The built command, as a user runs it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli, spawnCli, startServer, waitUntil } from '../support/cli.ts';
import { startHttpServer } from '../support/listen.ts';
import { paintSamplePage } from '../support/painted-page.ts';
import { createTempDirectory } from '../support/server.ts';

async function createImageDirectory(pageCount: number) {
  const root = createTempDirectory();
  const images = join(root, 'Les pièces');
  mkdirSync(images);
  for (let page = 1; page <= pageCount; page++) writeFileSync(join(images, `${page}.jpg`), await paintSamplePage(page));
  return { images, data: join(root, 'data'), getPath: (name: string) => join(root, name) };
}

async function exportCsv(data: string) {
  const [id] = (await runCli('list', '--data', data)).stdout.split('\t');
  return (await runCli('export', id, '--format', 'csv', '--data', data)).stdout;
}

test('read writes a static site, and a damaged image gives one message and exit status 1', async () => {
  const { images, data, getPath } = await createImageDirectory(2);
  writeFileSync(join(images, '3.jpg'), (await paintSamplePage()).subarray(0, 3000));
  const { status, stdout, stderr } = await runCli(
    'read',
    images,
    '--data',
    data,
    '--out',
    getPath('site'),
    '--base-url',
    'https://example.org/ms/',
  );
  expect([status, stderr]).toEqual([1, expect.stringMatching(/2 pages read.*1 page failed.*\n {2}Page 3 failed: /)]);
  const manifest = JSON.parse(readFileSync(stdout.trim(), 'utf8'));
  const readSiteFile = (url: string) => readFileSync(url.replace('https://example.org/ms', getPath('site')));
  expect(JSON.parse(readSiteFile(manifest.items[0].annotations[0].id)).items.length).toBeGreaterThan(10);
  expect(readSiteFile(manifest.items[0].items[0].items[0].body.id).length).toBeGreaterThan(1000);
});

test.each([
  [['read', 'a.jpg', '--runs', '0'], 2, /1 to 50/],
  [['read', 'a.jpg', '--colour'], 2, /unknown option/],
  [['read', 'missing.jpg'], 1, /missing\.jpg/],
  [['read', 'package.json'], 1, /manifest/],
  [['read', 'iiif/demo/manifest.json', '--pages', '9'], 2, /no page 9/],
  [['read', 'iiif/demo/manifest.json', '--model', 'nowhere'], 2, /nowhere/],
  [['export', 'abc'], 1, /holds no readings/],
])('%j ends with status %d and one message', async (args, status, message) => {
  const result = await runCli(...args, '--data', createTempDirectory());
  expect(result).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/\n\s+at /);
});

test('the result is the same with one worker, with kills, and with two processes on one data directory', async () => {
  const { images, data, getPath } = await createImageDirectory(6);
  await spawnCli(['read', images, '--data', data], { DUBIA_WORKERS: '1' }).ended;
  const expectedCsv = await exportCsv(data);
  expect(expectedCsv.split('\n').length).toBeGreaterThan(60);

  const first = await startServer(getPath('killed'), images, '--workers', '2');
  onTestFinished(() => first.stop());
  const [, id] = await waitUntil(() => /view\/(\w+)/.exec(first.output.stdout));
  if (process.platform !== 'win32') execFileSync('pkill', ['-KILL', '-P', String(first.child.pid)]);
  await waitUntil(async () => (await first.api(`/api/documents/${id}`)).progress.done > 0);
  await first.stop('SIGKILL');
  const second = await startServer(getPath('killed'), '--workers', '1');
  onTestFinished(() => second.stop());
  expect((await runCli('read', images, '--data', getPath('killed'), '--workers', '1')).status).toBe(0);
  expect(await exportCsv(getPath('killed'))).toBe(expectedCsv);
}, 180_000);

test('Ctrl-C ends a read with all its workers, and the same command resumes it', async () => {
  const { images, data } = await createImageDirectory(4);
  const args = ['read', images, '--data', data];
  const { child, output, ended } = spawnCli(args);
  await waitUntil(() => output.stderr.includes('pages'));
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ status: 1, stderr: expect.stringContaining('Stopped.') });
  expect((await runCli(...args)).stderr).toContain('4 pages read');
});

test('exported ALTO can be corrected, scored, imported and used for its lines; a backup includes the import', async () => {
  const { images, data, getPath } = await createImageDirectory(1);
  const id = (await runCli('read', images, '--data', data)).stdout.trim();
  await runCli('export', id, '--data', data, '--format', 'alto', '--out', getPath('alto'));
  expect(readdirSync(getPath('alto'))).toEqual(['1.xml']);
  const xml = readFileSync(getPath('alto/1.xml'), 'utf8').replace(/CONTENT="[^"]*"/, 'CONTENT="þæt"');
  writeFileSync(getPath('alto/1.xml'), xml);

  const report = JSON.parse(
    (await runCli('eval', id, '--data', data, '--truth', getPath('alto'), '--out', getPath('report'), '--json')).stdout,
  );
  expect(report.wer.value).toBeCloseTo(1 / report.words, 3);
  expect(readFileSync(getPath('report/report.html'), 'utf8')).toContain('<svg');

  expect((await runCli('import', id, getPath('alto'), '--data', data)).stderr).toMatch(/^1 edit taken from 1 file/);
  expect((await runCli('backup', getPath('copy'), '--data', data)).status).toBe(0);
  expect((await runCli('export', id, '--data', getPath('copy'))).stdout).toMatch(/^þæt /);

  writeFileSync(join(images, '1.xml'), xml.replace(/(<\/TextLine>).*<\/TextLine>/s, '$1'));
  await runCli('read', images, '--data', getPath('existing-lines'), '--lines', 'existing');
  expect(new Set((await exportCsv(getPath('existing-lines'))).match(/^1,1,\d+/gm)).size).toBe(1);
}, 120_000);

test('with no source, serve opens with the demo', async () => {
  const server = await startServer(createTempDirectory());
  onTestFinished(() => server.stop());
  const [link] = await waitUntil(() => /http\S+\/view\/\w+/.exec(server.output.stdout));
  expect(await (await fetch(link)).text()).toContain('(demo)');
});

test('--snapshots saves the model inputs and outputs of each page, also of pages that were read before', async () => {
  const { images, data, getPath } = await createImageDirectory(2);
  await runCli('read', images, '--data', data);
  const { stdout } = await runCli('read', images, '--data', data, '--snapshots', getPath('snapshots'));
  const snapshotDirectory = join(getPath('snapshots'), stdout.trim());
  expect(readdirSync(snapshotDirectory)).toEqual(['1.html', '2.html']);
  const html = readFileSync(join(snapshotDirectory, '1.html'), 'utf8');
  expect(html).toMatch(/<img alt="The detector's maps" src="data:image\/jpeg/);
  expect(html).toMatch(/<li><img alt="" src="data:image\/jpeg[^"]+">[^<]*ipsum[^<]*(<small>[^<]+<\/small>){5}<\/li>/);
  writeFileSync(getPath('file'), '');
  const rejected = await runCli('read', images, '--data', data, '--snapshots', getPath('file'));
  expect([rejected.status, rejected.stderr]).toEqual([1, expect.stringContaining('--snapshots: ')]);
});

test('a directory of directories is read as several documents, and search finds a word in them', async () => {
  const root = createTempDirectory();
  const data = createTempDirectory();
  for (const subdirectory of ['box 1', 'box 2']) {
    mkdirSync(join(root, subdirectory));
    writeFileSync(join(root, subdirectory, 'IMG_7.JPG'), await paintSamplePage());
  }
  const ids = (await runCli('read', root, '--data', data)).stdout.trim().split('\n');
  const [word] = /\b[a-z]{6,}\b/.exec((await runCli('export', ids[0], '--data', data)).stdout);
  const search = async (...args: string[]) =>
    (await runCli('search', word.toUpperCase(), '--data', data, ...args)).stdout;
  const buildHitPattern = (subdirectory: string) =>
    new RegExp(`^${subdirectory}\tIMG_7\t\\d+%\t.*\\[${word}\\W?]`, 'm');
  expect(await search()).toMatch(buildHitPattern('box 1'));
  expect(await search('--document', ids[1])).toMatch(buildHitPattern('box 2'));
  expect(await search('--document', ids[1])).not.toContain('box 1');
});

test('serve and read keep the settings and model that a page was read with', async () => {
  const { images, data } = await createImageDirectory(1);
  const args = ['read', images, '--data', data, '--workers', '1'];
  const id = (await runCli(...args, '--runs', '20', '--model', 'dubia-fast')).stdout.trim();
  const server = await startServer(data, images, '--workers', '1');
  onTestFinished(async () => void (await server.stop()));
  await waitUntil(() => server.output.stdout.includes(id));
  const getFirstLine = async () => {
    await server.finished(id);
    return (await server.api(`/api/annotations?document=${id}&granularity=line&detail=true`)).items[0];
  };
  expect(await getFirstLine()).toMatchObject({ generator: { name: 'dubia-fast' }, runs: { length: 20 } });
  await runCli(...args, '--runs', '3');
  expect(await getFirstLine()).toMatchObject({ generator: { name: 'dubia-fast' }, runs: { length: 3 } });
});

test('no query token or header value is logged or printed', async () => {
  const image = await paintSamplePage();
  const origin = await startHttpServer(({ url = '' }, _, response) =>
    url.startsWith('/page.jpg') ? response.writeHead(200).end(image) : response.writeHead(404).end(),
  );
  const data = createTempDirectory();
  const sources = [`${origin}/missing.json?key=SECRET`, `${origin}/page.jpg?token=SECRET`];
  const server = await startServer(data, ...sources, '--workers', '1', '--log-level', 'debug', '--log-format', 'json');
  onTestFinished(async () => void (await server.stop()));
  await waitUntil(() => server.output.stderr.includes('page.jpg?token=*** is read'));
  const results = [
    await server.stop(),
    await spawnCli(['read', sources[0], '--data', data], { DUBIA_DEBUG: '1' }).ended,
    await runCli('list', '--data', data),
    await runCli('inspect', sources[1], '--header', 'Authorization: Bearer SECRET'),
    await runCli('serve', '--public-url', sources[1]),
  ];
  expect(results.map(({ status }) => status)).toEqual([0, 1, 0, 2, 2]);
  expect(JSON.stringify(results)).not.toContain('SECRET');
});
