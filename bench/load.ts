// How quickly Dubia starts, and how it answers while every core reads.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../scripts/browser.ts';
import { getAssetPath } from '../src/util/assets.ts';
import { median, sum } from '../src/util/numbers.ts';
import { createSeededRandom } from '../src/util/random.ts';
import { startServer, waitUntil } from '../test/support/cli.ts';
import { MockIiifServer } from '../test/support/mock-iiif-server.ts';
import { computeP95, createTempDirectory, measureMilliseconds, SAMPLE_PAGES } from './support.ts';

const CLIENT_COUNT = 50;
/** Each client waits up to twice this long between requests, like a fast reviewer. */
const PAUSE_MS = 500;
const SECONDS = 20;
const START_COUNT = 5;

async function measureStartup(...args: string[]): Promise<number> {
  const times: number[] = [];
  for (let i = 0; i < 15; i++) times.push(await measureMilliseconds(() => execFileSync(process.execPath, args)));
  return median(times);
}
const nodeStartup = await measureStartup('-e', '');
const helpStartup = await measureStartup(getAssetPath('dist/cli/main.js'), '--help');
console.log(
  `dubia --help: ${helpStartup.toFixed(0)} ms, ${(helpStartup / nodeStartup).toFixed(2)} times Node's own start`,
);

const iiifServer = await MockIiifServer.start();
const images = SAMPLE_PAGES.map((page) => readFileSync(page.image));
const manifestUrl = await iiifServer.addManifest('Book', [...images, ...images, ...images]);
const browser = await launchBrowser();
let server = await startServer(createTempDirectory(), manifestUrl);
let id = '';
const firstTextSeconds: number[] = [];
for (let i = 0; i < START_COUNT; i++) {
  await server.stop();
  const tab = await browser.newPage();
  const startTime = performance.now();
  server = await startServer(createTempDirectory(), manifestUrl);
  const { output, base } = server;
  [, id] = await waitUntil(() => /view\/(\w+)/.exec(output.stdout));
  await tab.goto(`${base}/view/${id}`);
  // A locator would poll only twice a second.
  await tab.waitForFunction(() => document.querySelector('.transcription .word'), null, { polling: 20 });
  await tab.evaluate(() => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))));
  firstTextSeconds.push((performance.now() - startTime) / 1000);
  await tab.close();
}
console.log(
  `From the command to the first page's text on screen: ${median(firstTextSeconds).toFixed(1)} s, at most ${Math.max(...firstTextSeconds).toFixed(1)}`,
);
await browser.close();

const MIN_READ_PAGES = 8;
// Pages are requested as they are read, so that some responses are not cached.
const countReadPages = async (): Promise<number> => (await server.api(`/api/documents/${id}`)).progress.done;
await waitUntil(async () => (await countReadPages()) >= MIN_READ_PAGES);
let readPageCount = MIN_READ_PAGES;
const progressTimer = setInterval(async () => {
  readPageCount = await countReadPages();
}, 500);
const random = createSeededRandom('load');
const REQUEST_PATHS = {
  "A page's annotations": () => `/iiif/${id}/${1 + Math.floor(readPageCount * random())}/annotations.json`,
  'The next doubtful words': () => `/api/annotations?document=${id}&sort=confidence&limit=20`,
  'A search': () => `/iiif/${id}/search/2?q=${['que', 'amor', 'bien', 'grant'][Math.floor(4 * random())]}`,
  "The document's state": () => `/api/documents/${id}`,
};
const times = Object.fromEntries(Object.keys(REQUEST_PATHS).map((name) => [name, [] as number[]]));
const end = Date.now() + 1000 * SECONDS;
await Promise.all(
  Array.from({ length: CLIENT_COUNT }, async (_, client) => {
    for (let requestIndex = client; await sleep(2 * PAUSE_MS * random(), Date.now() < end); requestIndex++) {
      const [name, path] = Object.entries(REQUEST_PATHS)[requestIndex % 4];
      times[name].push(
        await measureMilliseconds(async () => {
          const response = await fetch(server.base + path());
          if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
          await response.arrayBuffer();
        }),
      );
    }
  }),
);
clearInterval(progressTimer);
const allTimes = Object.values(times).flat();
console.log(
  `${CLIENT_COUNT} clients, ${(allTimes.length / SECONDS).toFixed(0)} requests a second, while the book is ${(await server.api(`/api/documents/${id}`)).status}:`,
);
for (const [name, samples] of [...Object.entries(times), ['All', allTimes] as const])
  console.log(`| ${name} | ${median(samples).toFixed(1)} | ${computeP95(samples).toFixed(1)} |`);
await server.stop();

// Without clients, so that no stage waits for a core.
server = await startServer(
  createTempDirectory(),
  await iiifServer.addManifest(
    'Short',
    images.filter((_, i) => i % 2 === 0),
  ),
);
await server.finished((await waitUntil(() => /view\/(\w+)/.exec(server.output.stdout)))[1]);
const metrics = await (await fetch(`${server.base}/metrics`)).text();
const stages = [...metrics.matchAll(/^dubia_stage_seconds_total\{stage="(.*)"\} (.*)$/gm)].map(
  ([, name, time]) => [name, Number(time)] as const,
);
for (const [name, time] of stages) {
  console.log(
    `| ${name} | ${((1000 * time) / (images.length / 2)).toFixed(0)} ms | ${((100 * time) / sum(stages.map((stage) => stage[1]))).toFixed(0)}% |`,
  );
}
await server.stop();
await iiifServer.close();
