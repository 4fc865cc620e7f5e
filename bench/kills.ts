// Kills the server at 50 seeded random moments of one job, and compares the result with an undisturbed run's.
import { setTimeout as sleep } from 'node:timers/promises';
import { createSeededRandom } from '../src/util/random.ts';
import { runCli, startServer, waitUntil } from '../test/support/cli.ts';
import { MockIiifServer } from '../test/support/mock-iiif-server.ts';
import { cropDemoPage } from '../test/support/pages.ts';
import { createTempDirectory, measureMilliseconds } from './support.ts';

const KILL_COUNT = 50;
const PAGE_COUNT = 160;

const iiifServer = await MockIiifServer.start();
const images = await Promise.all(Array.from({ length: 12 }, (_, i) => cropDemoPage(0.25 + 0.03 * i)));
const source = await iiifServer.addManifest(
  'book',
  Array.from({ length: PAGE_COUNT }, (_, i) => images[i % images.length]),
);

async function readWithKills(killCount: number): Promise<string> {
  const data = createTempDirectory();
  const random = createSeededRandom('kills');
  let server = await startServer(data, source);
  const { id } = await server.api('/api/documents', { source });
  for (let kill = 0; kill < killCount; kill++) {
    const countStoredPages = async (): Promise<number> => (await server.api(`/api/documents/${id}`)).progress.done;
    const before = await countStoredPages();
    // One kill in five comes while the server starts, and the others while pages are being stored.
    if (random() > 0.2) await waitUntil(async () => (await countStoredPages()) > before);
    await sleep(400 * random());
    const done = await countStoredPages();
    if (done === PAGE_COUNT) throw new Error(`The job ended after ${kill} kills. Give it more pages.`);
    await server.stop('SIGKILL');
    server = await startServer(data);
    if (kill === killCount - 1) console.log(`${done} of ${PAGE_COUNT} pages were stored at the last kill.`);
  }
  const { progress } = await server.finished(id, 1800);
  if (progress.done !== PAGE_COUNT) throw new Error(`Pages were lost: ${JSON.stringify(progress)}`);
  await server.stop();
  return (await runCli('export', id, '--format', 'csv', '--data', data)).stdout;
}

const baselineExport = await readWithKills(0);
const killedExport = await readWithKills(KILL_COUNT);
console.log(
  `${baselineExport.split('\n').length - 2} words; after ${KILL_COUNT} kills the export is ${killedExport === baselineExport ? 'identical' : 'DIFFERENT'}.`,
);
if (killedExport !== baselineExport) process.exitCode = 1;

const busyServer = await startServer(createTempDirectory(), source);
await sleep(2500);
console.log(
  `Ctrl-C in mid-job: the server and its workers are gone after ${(await measureMilliseconds(() => busyServer.stop('SIGINT'))).toFixed(0)} ms.`,
);
await iiifServer.close();
