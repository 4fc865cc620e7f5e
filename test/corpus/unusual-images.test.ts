// Images and PDFs as archives deliver them, read with the trained model and compared with their clean versions.
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/domain/settings.ts';
import { loadModel } from '../../src/models/node-runtime.ts';
import { createSingleModelEnsemble } from '../../src/recognition/ensemble/ensemble.ts';
import { readPage } from '../../src/recognition/read-page.ts';
import { createDirectoryWithFiles, createIiifFixture } from '../iiif/support.ts';
import { SHARED_DIRECTORY } from '../support/shared.ts';

const DIRECTORY = join(SHARED_DIRECTORY, 'faults/images');
const CLEAN_IMAGE = join(SHARED_DIRECTORY, 'faults/transcripts/1.png');
const EXPECTED_LINES = [
  'The miller carried seven sacks of barley',
  'across the bridge before the early mor-',
  'ning bell had rung in the lower town',
];
const ensemble = createSingleModelEnsemble(await loadModel());

/** Returns the lines of each page. */
async function readFile(path: string): Promise<string[][]> {
  const { open, loadPage } = await createIiifFixture();
  const document = await open(path);
  const pages: string[][] = [];
  for (const index of document.canvases.keys()) {
    const { image, canvas } = await loadPage(document, index);
    const { regions } = await readPage(
      { image, canvas: { ...canvas, id: 'page' }, settings: DEFAULT_SETTINGS },
      ensemble,
    );
    pages.push(regions.flatMap((region) => region.lines).map((line) => line.words.map((word) => word.text).join(' ')));
  }
  return pages;
}

const readBytes = async (bytes: Buffer): Promise<string[]> =>
  (await readFile(await createDirectoryWithFiles({ 'a.png': bytes })))[0];

it.each(['negative.png', 'twelve-bits-in-sixteen.tif', 'float.tif', 'clean.pdf', 'stamp.pdf'])(
  'reads %s',
  async (name) => {
    expect(await readFile(join(DIRECTORY, name))).toEqual([EXPECTED_LINES]);
  },
);

it('reads both pages of two-resolutions.tif', async () => {
  const path = join(DIRECTORY, 'two-resolutions.tif');
  const secondPage = await readBytes(await sharp(path, { page: 1 }).png().toBuffer());
  expect(secondPage[2]).toBe('and to count the silver in the chest');
  expect(await readFile(path)).toEqual([EXPECTED_LINES, secondPage]);
});

// At 98 dpi the file has lost the crossbars of its second line, so it is compared with its own pixels made square.
it('reads fax.tif like a copy with square pixels', async () => {
  const path = join(DIRECTORY, 'fax.tif');
  const squareCopy = await readBytes(
    await sharp(path).resize(682, 212, { fit: 'fill' }).withDensity(204).png().toBuffer(),
  );
  expect([squareCopy[0], squareCopy[2]]).toEqual([EXPECTED_LINES[0], EXPECTED_LINES[2]]);
  expect(await readFile(path)).toEqual([squareCopy]);
});

it('fails the page of damaged-image.pdf', async () => {
  await expect(readFile(join(DIRECTORY, 'damaged-image.pdf'))).rejects.toThrow(/has a damaged image/);
});

it('reads negative-manuscript.jpg like its positive', async () => {
  const path = join(DIRECTORY, 'negative-manuscript.jpg');
  const positiveLines = await readBytes(await sharp(path).negate().png().toBuffer());
  expect(positiveLines.length).toBeGreaterThan(5);
  expect(await readFile(path)).toEqual([positiveLines]);
});

it('reads both parts of a page that is half negative', async () => {
  const page = await sharp(CLEAN_IMAGE)
    .extend({ bottom: 340, background: 'white' })
    .composite([{ input: join(DIRECTORY, 'negative.png'), left: 0, top: 340 }])
    .toBuffer();
  expect(await readBytes(page)).toEqual([...EXPECTED_LINES, ...EXPECTED_LINES]);
});

it('reads every line of a scroll of 1,500 × 36,000 pixels', async () => {
  const blocks = Array.from({ length: 90 }, (_, index) => ({ input: CLEAN_IMAGE, left: 200, top: 400 * index }));
  const scroll = sharp({ create: { width: 1500, height: 36_000, channels: 3, background: 'white' } });
  const lines = await readBytes(await scroll.composite(blocks).png({ compressionLevel: 1 }).toBuffer());
  expect(lines).toEqual(blocks.flatMap(() => EXPECTED_LINES));
}, 600_000);

it('flags a page that has ink but no words', async () => {
  const { open, loadPage } = await createIiifFixture();
  const { image, canvas } = await loadPage(await open(CLEAN_IMAGE));
  const blindModel = {
    ...ensemble.baseModel,
    detector: async (input: Float32Array) => new Float32Array(2 * input.length).fill(-9),
  };
  const readFlags = async (pixels: Uint8Array) =>
    (
      await readPage(
        { image: { ...image, pixels }, canvas, settings: DEFAULT_SETTINGS },
        { ...ensemble, baseModel: blindModel },
      )
    ).flags;
  expect(await readFlags(image.pixels.map((value) => 200 + value / 8))).toEqual(['unread']);
  expect(await readFlags(image.pixels.map(() => 230))).toEqual([]);
});
