// Times the review app in a real browser, on a dense page in a short document and in one of a thousand pages.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import sharp from 'sharp';
import { launchBrowser } from '../scripts/browser.ts';
import type { LineReading } from '../src/domain/reading.ts';
import type { SourceDocument } from '../src/domain/source.ts';
import { openSource } from '../src/sources/open-source.ts';
import { withWriteTransaction } from '../src/store/database.ts';
import { median } from '../src/util/numbers.ts';
import { startServer } from '../test/support/cli.ts';
import { buildPageReading, CANVAS_SIZE, storeReadings } from '../test/support/readings.ts';
import { computeP95, createTempDirectory, openDataDirectory, readSamplePages, SAMPLE_PAGES } from './support.ts';

const sampleReadings = await readSamplePages(3);
const lines: LineReading[] = [];
for (const line of sampleReadings.flatMap((page) => page.regions.flatMap((region) => region.lines))) {
  if (lines.flatMap((denseLine) => denseLine.words).length < 1500) lines.push(line);
}
const image = await sharp(SAMPLE_PAGES[0].image)
  .resize({ ...CANVAS_SIZE, fit: 'fill' })
  .jpeg({ quality: 60 })
  .toBuffer();
const dataDirectory = createTempDirectory();
const services = openDataDirectory(dataDirectory);
const keys: [number, string][] = [];
for (const pages of [3, 1000]) {
  const directory = join(dataDirectory, `book-${pages}`);
  mkdirSync(directory);
  for (let page = 1; page <= pages; page++) writeFileSync(join(directory, `${page}.jpg`), image);
  const source = (await openSource(directory, {
    fetcher: services.resources.fetcher,
    allowFiles: true,
  })) as SourceDocument;
  for (const canvas of source.canvases) for (const part of [canvas, ...canvas.images]) Object.assign(part, CANVAS_SIZE);
  keys.push([
    pages,
    withWriteTransaction(services.resources.store, () =>
      storeReadings(services, source, (page) =>
        page === 1 ? buildPageReading(lines) : sampleReadings[page % sampleReadings.length],
      ),
    ).key,
  ]);
}
await services.close();

const server = await startServer(dataDirectory);
const browser = await launchBrowser();
const results: Record<string, Record<string, number>> = {};
for (const [pages, key] of keys) {
  const loadTimes: Record<string, number[]> = { text: [], image: [] };
  const stepTimes: number[] = [];
  for (let visit = 0; visit < 3; visit++) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, bypassCSP: true });
    await page.goto(`${server.base}/view/${key}`, { waitUntil: 'commit' });
    const waitForTimestamp = async (condition: string): Promise<number> =>
      (await page.waitForFunction(`(${condition}) && performance.now()`)).jsonValue() as Promise<number>;
    loadTimes.text.push(await waitForTimestamp('document.querySelectorAll(".word").length >= 1500'));
    loadTimes.image.push(
      await waitForTimestamp(
        'document.querySelector("#viewer canvas") && performance.getEntriesByType("resource").some((one) => one.name.endsWith("default.jpg"))',
      ),
    );
    await page.getByRole('button', { name: 'Review', exact: true }).click();
    await page.locator('.line-image img').waitFor();
    await sleep(1500);
    // Measures from the key press to the first frame that shows the next word and its image.
    await page.evaluate(`addEventListener('keydown', ({ timeStamp }) => {
      const before = document.querySelector('.reviewer').dataset.word;
      window.step = new Promise((resolve) => {
        const check = () => document.querySelector('.reviewer').dataset.word !== before && document.querySelector('.line-image img')?.complete
          ? resolve(performance.now() - timeStamp) : requestAnimationFrame(check);
        requestAnimationFrame(check);
      });
    }, true)`);
    for (let word = 0; word < 20; word++) {
      await page.keyboard.press('Enter');
      stepTimes.push(await page.evaluate('window.step'));
      await sleep(1000);
    }
    await page.close();
  }
  const metrics = {
    'text, ms': median(loadTimes.text),
    'image, ms': median(loadTimes.image),
    'next word, median ms': median(stepTimes),
    'next word, p95 ms': computeP95(stepTimes),
  };
  results[`${pages} pages`] = Object.fromEntries(Object.entries(metrics).map(([name, ms]) => [name, Math.round(ms)]));
}
console.table(results);
await browser.close();
await server.stop();
