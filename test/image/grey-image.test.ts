import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROTATIONS } from '../../src/geometry/rotation.ts';
import { resizeImage } from '../../src/image/grey-image.ts';
import { createPageView } from '../../src/recognition/layout/page-view.ts';
import { mean } from '../../src/util/numbers.ts';

const side = fc.integer({ min: 1, max: 13 });
const generateImage = (width, height) =>
  fc.uint8Array({ minLength: width * height, maxLength: width * height }).map((pixels) => ({ width, height, pixels }));

test('downscaling by an integer factor gives the mean of each block', async () => {
  const cases = fc
    .tuple(side, side, fc.integer({ min: 1, max: 4 }))
    .chain(([width, height, factor]) =>
      fc.tuple(generateImage(factor * width, factor * height), fc.constant({ width, height, factor })),
    );
  await fc.assert(
    fc.property(cases, ([image, { width, height, factor }]) => {
      for (const [index, level] of resizeImage(image, { width, height }).pixels.entries()) {
        const first = factor * (Math.floor(index / width) * image.width + (index % width));
        const block = Array.from(
          { length: factor * factor },
          (_, i) => image.pixels[first + Math.floor(i / factor) * image.width + (i % factor)],
        );
        expect(Math.abs(level - mean(block))).toBeLessThan(2);
      }
    }),
  );
});

test('a uniform grey stays that grey at any size', async () => {
  await fc.assert(
    fc.property(side, side, side, side, fc.nat(255), (width, height, newWidth, newHeight, grey) => {
      const image = { width, height, pixels: new Uint8Array(width * height).fill(grey) };
      expect(new Set(resizeImage(image, { width: newWidth, height: newHeight }).pixels)).toEqual(new Set([grey]));
    }),
  );
});

test('each pixel of a rotated view equals the pixel at its coordinates on the page', async () => {
  await fc.assert(
    fc.property(generateImage(9, 7), fc.nat(3), fc.nat(2), fc.constantFrom(...ROTATIONS), (page, x, y, rotation) => {
      const view = createPageView(page, { x, y, width: 6, height: 5 }, rotation);
      const baseline = [...view.pixels.keys()].map((index) => [
        (index % view.width) + 0.5,
        Math.floor(index / view.width) + 0.5,
      ]);
      const [pageLine] = view.toPageCoordinates({ lines: [{ baseline }], unread: [] }).lines;
      expect(pageLine.baseline.map(([column, row]) => page.pixels[9 * Math.floor(row) + Math.floor(column)])).toEqual([
        ...view.pixels,
      ]);
      expect(view.width).toBe(rotation % 180 ? 5 : 6);
    }),
  );
});
