// A real page, served by a library on loopback, in the app's Mirador.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, expect, test, vi } from 'vitest';
import { getConfidenceBand } from '../../src/domain/confidence-bands.ts';
import { listLabeledPages } from '../../training/calibration/labeled-pages.ts';
import { runCli } from '../support/cli.ts';
import { buildCanvas3, buildManifest3, MockIiifServer } from '../support/mock-iiif-server.ts';
import { createTempDirectory } from '../support/server.ts';
import { SHARED_DIRECTORY } from '../support/shared.ts';
import { clickButton, expectEventually, getBox, setUpApp, waitForImage } from './support.ts';

// The heatmap needs the trained model's range of confidences.
vi.stubEnv('DUBIA_PRESET_DIRECTORY', '');

const library = await MockIiifServer.start();
afterAll(() => library.close());
// In grey, any colour on the screen is ours. The canvas is not the image's size, which viewers get wrong by themselves.
const image = await sharp(listLabeledPages(join(SHARED_DIRECTORY, 'pages/medieval'))[0].image)
  .greyscale()
  .toColourspace('srgb')
  .jpeg({ quality: 92 })
  .toBuffer();
const body = await library.addImageService('/image', image);
const canvas = { width: 3 * body.width, height: 3 * body.height };
const dubiaSite = setUpApp(() =>
  library.addFile('/manifest.json', buildManifest3([buildCanvas3(library.getUrl('/canvas'), canvas, body)])),
);

const annotations = async (granularity = 'word') =>
  (await dubiaSite.server.api(`/api/annotations?granularity=${granularity}&limit=1000`)).items;
const middleOf = (item) => {
  const { x, y, width, height } = getBox(item);
  return [(x + width / 2) / canvas.width, (y + height / 2) / canvas.width] as const;
};

async function expectHeatmap(page): Promise<void> {
  const onScreen = await waitForImage(page);
  const words = (await annotations()).filter(
    (word) => word.body.value.length > 2 && onScreen(...middleOf(word))[1] < 580,
  );
  const bandsSeen = async () => {
    const { data, info } = await sharp(await page.screenshot())
      .removeAlpha()
      .raw()
      .toBuffer({ resolveWithObject: true });
    return words.map((word) => {
      const [x, y] = onScreen(...middleOf(word)).map(Math.round);
      const [red, green, blue] = data.subarray(3 * (y * info.width + x));
      if (red - blue < 20) return 'plain';
      const hue = (green - blue) / (red - blue);
      return hue > 0.72 ? 'yellow' : hue > 0.25 ? 'amber' : 'red';
    });
  };
  const wanted = words.map((word) => getConfidenceBand(word.confidence).name);
  expect(new Set(wanted).size).toBe(4);
  await expectEventually(
    async () => (await bandsSeen()).filter((band, i) => band === wanted[i]).length / words.length,
  ).toBeGreaterThan(0.97);
}

test('Mirador shows each word in the colour of its confidence', async () => {
  await expectHeatmap(await dubiaSite.open());
});

test('the image and the text are linked both ways', async () => {
  const page = await dubiaSite.open();
  const onScreen = await waitForImage(page);
  const [plain, other] = (await annotations()).filter((word) => word.confidence > 0.8 && word.body.value.length > 4);
  await page.mouse.click(...onScreen(...middleOf(plain)));
  await expectEventually(() => page.locator('.word[aria-current]').getAttribute('data-id')).toBe(
    plain.id.split('/').pop(),
  );
  await page.locator(`[data-id="${other.id.split('/').pop()}"]`).click();
  const [x, y] = onScreen(...middleOf(other));
  const offset = (box) => Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y);
  await expectEventually(async () => offset(await page.locator('.marker').boundingBox())).toBeLessThan(3);
});

test("Mirador's own panels list the text and a comment, and find search hits", async () => {
  const { value } = (await annotations()).find((word) => /^[a-z]{5,}$/.test(word.body.value)).body;
  const comment = {
    type: 'Annotation',
    motivation: 'commenting',
    bodyValue: 'A later hand',
    target: `${library.getUrl('/canvas')}#xywh=9,9,90,90`,
  };
  await dubiaSite.server.api(`/annotations/${dubiaSite.id}/`, comment);
  const page = await dubiaSite.open();
  const viewer = page.locator('#viewer');
  await clickButton(page, /sidebar/i);
  await viewer.getByRole('tab', { name: 'Annotations' }).click();
  await viewer.getByText((await annotations('line'))[3].body.value, { exact: true }).waitFor();
  await viewer.getByText('A later hand').waitFor();
  await viewer.getByRole('tab', { name: 'Search' }).click();
  await viewer.getByRole('combobox').fill(value);
  await page.keyboard.press('Enter');
  await expectEventually(() => viewer.locator('li strong').allTextContents()).toContain(value);
});

test('the static site shows the heatmap and the text from a plain file host', async () => {
  const out = createTempDirectory();
  await runCli(
    'export',
    dubiaSite.id,
    '--data',
    dubiaSite.data,
    '--format',
    'site',
    '--out',
    out,
    '--base-url',
    library.getUrl('/edition'),
  );
  const types = { js: 'text/javascript', css: 'text/css', html: 'text/html' };
  for (const name of readdirSync(out, { recursive: true, encoding: 'utf8' }).filter((file) => file.includes('.'))) {
    library.addFile(`/edition/${name}`, readFileSync(join(out, name)), {
      'content-type': types[name.split('.').pop()] ?? 'application/octet-stream',
    });
  }
  const page = await dubiaSite.open(library.getUrl(`/edition/view/${dubiaSite.id}/index.html`));
  await expectHeatmap(page);
  expect(await page.locator('.word').count()).toBe((await annotations()).length);
});
