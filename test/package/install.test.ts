// Installs the package outside the checkout, as a user would: from a tarball, or from the git URL in DUBIA_INSTALL.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { readDemoPage, waitUntil } from '../support/cli.ts';
import { MockIiifServer } from '../support/mock-iiif-server.ts';

const home = mkdtempSync(join(tmpdir(), 'dubia-install-'));
// `npm run` passes this checkout's settings on, which a user does not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/onnxruntime|^npm_(package|config_local)/i.test(name)),
);
const run = (command, args, cwd = home) =>
  promisify(execFile)(command, args, { cwd, env, shell: process.platform === 'win32' });
const library = await MockIiifServer.start();
const manifest = await library.addManifest('Gospel', [readDemoPage(1)]);

async function listening(command, args, pattern) {
  const child = spawn(command, args, { cwd: home, env: { ...env, XDG_DATA_HOME: join(home, 'share') } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  onTestFinished(() => void child.kill());
  return waitUntil(() => pattern.exec(output) ?? (child.exitCode !== null && Promise.reject(new Error(output))));
}

beforeAll(async () => {
  const packTarball = async () =>
    (await run('npm', ['pack', '--silent', '--pack-destination', home], '.')).stdout.trim().split('\n').at(-1);
  writeFileSync(join(home, 'package.json'), '{"type": "module"}');
  await run('npm', ['install', process.env.DUBIA_INSTALL ?? join(home, await packTarball())]);
}, 900_000);

afterAll(async () => {
  await library.close();
  rmSync(home, { recursive: true });
});

test('dubia reads a manifest, says where its data is, and serves the app', async () => {
  const bin = join(home, 'node_modules/.bin/dubia');
  const [all, base, id] = await listening(bin, ['serve', manifest, '--port', '0'], /^[\s\S]*(http:\S+)\/view\/(\w+)/);
  expect(all).toMatch(/Its data is in .*dubia/);
  const get = (path) => fetch(base + path);
  await waitUntil(async () => (await (await get(`/api/documents/${id}`)).json()).status === 'done');
  expect(await (await get(`/iiif/${id}/1/annotations.json`)).text()).toContain('Omnia per ipsum');
  for (const path of [`/view/${id}`, '/app/main.js', '/app/mirador.min.js', '/app/local/worker.js', '/docs'])
    expect([path, (await get(path)).status]).toEqual([path, 200]);
});

test('the example runs as it is', async () => {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  copyFileSync(join(home, 'node_modules/dubia/examples/embed.mjs'), join(home, 'embed.mjs'));
  const [all, view, token] = await listening(
    process.execPath,
    ['embed.mjs', manifest, 'data', port],
    /^[\s\S]*(http:\S+) takes the token (\S+)/,
  );
  expect(all).toMatch(/^(0\.\d\d \S+\n){5}/);
  expect(await (await fetch(view)).text()).toContain('/htr/app/main.js');
  const documents = view.replace(/view.*/, 'api/documents');
  expect((await fetch(documents)).status).toBe(401);
  const answer = await fetch(documents, { headers: { authorization: `Bearer ${token}` } });
  expect((await answer.json()).documents).toMatchObject([{ label: 'Gospel' }]);
});

test("its types check in a user's strict project", async () => {
  writeFileSync(
    join(home, 'use.ts'),
    `import { openDubia, type Page, readImage } from 'dubia';
     const page: Page = await readImage(new Uint8Array(), { runs: 3 });
     export const sure: number = page.regions[0].lines[0].words[0].confidence;
     // @ts-expect-error
     await (await openDubia({ data: '' })).read('', { select: 'worst' });`,
  );
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022'];
  expect((await run(process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...flags, 'use.ts'])).stdout).toBe(
    '',
  );
});
