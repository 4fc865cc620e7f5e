// Reads the first page of each document in the browser and on the server, and scores both texts in the same way.
import { readFileSync } from 'node:fs';
import { launchBrowser } from '../scripts/browser.ts';
import { computeEditDistance } from '../src/text/align.ts';
import { normalizeText } from '../src/text/normalise.ts';
import { sum } from '../src/util/numbers.ts';
import { startServer } from '../test/support/cli.ts';
import { readGroundTruth } from '../training/calibration/labeled-pages.ts';
import { createTempDirectory, measureMilliseconds, runCliOrThrow, SAMPLE_PAGES } from './support.ts';

const dataDirectory = createTempDirectory();
const server = await startServer(createTempDirectory());
const browser = await launchBrowser();
const tab = await browser.newPage();
await tab.goto(`${server.base}/local`);
const total = { characters: 0, browser: 0, server: 0, milliseconds: 0 };
const pages = SAMPLE_PAGES.filter((page) => page.xml.endsWith('1.xml'));

for (const page of pages) {
  total.milliseconds += await measureMilliseconds(async () => {
    await tab.getByLabel('Choose an image').setInputFiles(page.image);
    await tab.getByText('Reading').waitFor();
    await tab.getByText('Save the text').waitFor({ timeout: 300_000 });
  });
  const [download] = await Promise.all([tab.waitForEvent('download'), tab.getByText('Save the text').click()]);
  const id = (await runCliOrThrow('read', page.image, '--data', dataDirectory)).trim();
  const texts = {
    browser: readFileSync(await download.path(), 'utf8'),
    server: await runCliOrThrow('export', id, '--data', dataDirectory),
  };
  const truth = readGroundTruth(page).lines.map((line) => normalizeText(line.text).normalize('NFD'));
  total.characters += sum(truth.map((line) => line.length));
  // Saved text has no geometry, so each expected line is paired with the line at the smallest edit distance.
  for (const side of ['browser', 'server'] as const) {
    const lines = texts[side].normalize('NFD').split('\n');
    total[side] += sum(
      truth.map((line) => Math.min(line.length, ...lines.map((predicted) => computeEditDistance(predicted, line)))),
    );
  }
}
const [serverCer, browserCer] = [total.server, total.browser].map((errors) =>
  ((100 * errors) / total.characters).toFixed(2),
);
console.log(
  `${pages.length} pages: CER ${serverCer} on the server and ${browserCer} in the browser, which takes ${(total.milliseconds / 1000 / pages.length).toFixed(1)} s a page`,
);
await browser.close();
await server.stop();
