// Long books: how fast one is accepted or refused, and whether memory stays flat while it is read.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../src/domain/limits.ts';
import { startServer } from '../test/support/cli.ts';
import { buildCanvas3, buildManifest3, MockIiifServer } from '../test/support/mock-iiif-server.ts';
import {
  createTempDirectory,
  getMemoryMegabytes,
  listChildPids,
  measureMilliseconds,
  SAMPLE_PAGES,
} from './support.ts';

const iiifServer = await MockIiifServer.start();
const size = { width: 2000, height: 3000 };
const addSyntheticManifest = (pages: number): string =>
  iiifServer.addFile(
    `/${pages}.json`,
    JSON.stringify(
      buildManifest3(
        Array.from({ length: pages }, (_, i) =>
          buildCanvas3(iiifServer.getUrl(`/canvas/${i}`), size, {
            id: iiifServer.getUrl(`/${i}.jpg`),
            type: 'Image',
            ...size,
          }),
        ),
      ),
    ),
  );

const sources = {
  '1,000 canvases': addSyntheticManifest(1000),
  '10,000 canvases': addSyntheticManifest(10_000),
  'too many canvases': addSyntheticManifest(LIMITS.canvases + 1),
  'too many bytes': iiifServer.addFile('/big.json', `{"label":"${'x'.repeat(LIMITS.manifestBytes)}"}`),
  'too many values': iiifServer.addFile('/wide.json', `{"items":[${'{},'.repeat(2 * LIMITS.jsonValues)}{}]}`),
  'too deep': iiifServer.addFile('/deep.json', `{"items":${'['.repeat(1e6)}${']'.repeat(1e6)}}`),
};
const results: Record<string, object> = {};
for (const [name, source] of Object.entries(sources)) {
  const server = await startServer(
    createTempDirectory(),
    await iiifServer.addManifest('one', [readFileSync(SAMPLE_PAGES[0].image)]),
    '--workers',
    '1',
  );
  await sleep(2500);
  let response: { status: string | number } | undefined;
  const ms = Math.round(
    await measureMilliseconds(async () => (response = await server.api('/api/documents', { source }))),
  );
  results[name] = { status: response?.status, ms, 'peak MB': getMemoryMegabytes(server.child.pid, 'VmHWM') };
  await server.stop();
}
console.table(results);

const LONG_PAGE_COUNT = 1000;
const images = SAMPLE_PAGES.map(({ image }) => readFileSync(image));
const source = await iiifServer.addManifest(
  'long',
  Array.from({ length: LONG_PAGE_COUNT }, (_, i) => images[i % images.length]),
);
const server = await startServer(createTempDirectory(), source);
const { id } = await server.api('/api/documents', { source });
const startTime = performance.now();
const stages: Record<string, Record<string, number>> = {};
for (let done = 0; done < LONG_PAGE_COUNT; await sleep(1000)) {
  const { progress } = await server.api(`/api/documents/${id}`);
  done = progress.done + progress.failed;
  const name = `pages ${100 * Math.floor(Math.min(done, LONG_PAGE_COUNT - 1) / 100)} on`;
  const { 'server MB': serverPeak = 0, 'largest worker MB': workerPeak = 0 } = stages[name] ?? {};
  const workers = listChildPids(server.child.pid).map((pid) => getMemoryMegabytes(pid));
  stages[name] = {
    'server MB': Math.max(serverPeak, getMemoryMegabytes(server.child.pid)),
    'largest worker MB': Math.max(workerPeak, ...workers),
  };
}
console.table(stages);
console.log(`${((60_000 * LONG_PAGE_COUNT) / (performance.now() - startTime)).toFixed(0)} pages a minute.`);
await server.stop();
await iiifServer.close();
