import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Box } from '../../src/geometry/box.ts';
import { decodeGreyImage } from '../../src/image/decode.ts';
import type { GreyImage } from '../../src/image/grey-image.ts';
import { normalizePolarity } from '../../src/image/polarity.ts';
import { containsInk } from '../../src/image/strokes.ts';
import { labelThresholdComponents } from '../../src/image/threshold-components.ts';
import { sum } from '../../src/util/numbers.ts';
import { createSeededRandom } from '../../src/util/random.ts';

const PAGE = await decodeGreyImage(join(import.meta.dirname, '../fixtures/old-english.jpg'), { maxPixels: 1e6 });
const { width, height } = PAGE;

function mapPixels(image: GreyImage, box: Box, convert: (value: number) => number): GreyImage {
  const pixels = new Uint8Array(image.pixels);
  for (let y = box.y; y < box.y + box.height; y++) {
    for (let x = box.x; x < box.x + box.width; x++) pixels[y * width + x] = convert(pixels[y * width + x]);
  }
  return { ...image, pixels };
}

const FULL_PAGE = { x: 0, y: 0, width, height };
const invertBox = (image: GreyImage, box: Box): GreyImage => mapPixels(image, box, (value) => 255 - value);
const computeChangedFraction = ({ pixels }: GreyImage): number =>
  pixels.filter((value, index) => value !== PAGE.pixels[index]).length / pixels.length;

it('returns a positive page unchanged, also beside a large black border', () => {
  const withBorder = mapPixels(PAGE, { ...FULL_PAGE, width: Math.round(0.6 * width) }, () => 5);
  for (const image of [PAGE, withBorder]) expect(normalizePolarity(image)).toBe(image);
});

it('restores a negative exactly', () => {
  expect(computeChangedFraction(normalizePolarity(invertBox(PAGE, FULL_PAGE)))).toBe(0);
});

it.each([
  ['the left half', { ...FULL_PAGE, width: width >> 1 }],
  ['the lower half', { ...FULL_PAGE, y: height >> 1, height: height - (height >> 1) }],
  ['a heading', { ...FULL_PAGE, y: height >> 2, height: 70 }],
  ['all but the top', { ...FULL_PAGE, y: height >> 2, height: height - (height >> 2) }],
])('restores a page of which %s is negative', (_, box) => {
  expect(computeChangedFraction(normalizePolarity(invertBox(PAGE, box)))).toBeLessThan(0.01);
});

it('finds faded ink, and none in grain or at the edge of a leaf', () => {
  const random = createSeededRandom('grain');
  const blank = mapPixels(PAGE, FULL_PAGE, () => 190 + 30 * random());
  expect(containsInk(mapPixels(PAGE, FULL_PAGE, (value) => 180 + value / 5))).toBe(true);
  expect(containsInk(mapPixels(blank, { ...FULL_PAGE, width: 100 }, () => 0))).toBe(false);
});

it('partitions any image into components, each after its parent and of the other tone', async () => {
  await fc.assert(
    fc.property(fc.uint8Array({ minLength: 48, maxLength: 48 }), (pixels) => {
      const { labels, components } = labelThresholdComponents({ width: 8, height: 6, pixels }, 127);
      expect(sum(components.map(({ pixelCount }) => pixelCount))).toBe(48);
      for (const [label, { parent, isDark }] of components.entries().drop(1)) {
        expect([parent < label, components[parent].isDark]).toEqual([true, !isDark]);
      }
      expect([...labels].map((label) => components[label].isDark)).toEqual([...pixels].map((value) => value <= 127));
    }),
  );
});
