// Estimates the geometry of an image that holds one line of text.

import type { LineShape } from '../../src/geometry/polyline.ts';
import { computeGreyQuantiles, type GreyImage } from '../../src/image/grey-image.ts';
import { extractLineImage } from '../../src/image/line-image.ts';

/** Rows with at least this fraction of the densest row's ink make up the x-height. */
const MIN_DENSITY_RATIO = 0.55;
const LINE_HEIGHTS_PER_X_HEIGHT = 2.35;

/** Returns undefined if the image has no ink. */
export function estimateLineShape({ width, height, pixels }: GreyImage): LineShape | undefined {
  const [ink, paper] = computeGreyQuantiles(pixels, [0.02, 0.7]);
  const isInk = (index: number): boolean => pixels[index] < (ink + paper) / 2;
  const densities = new Float32Array(height);
  let left = width;
  let right = 0;
  for (let y = 0; y < height; y++) {
    for (let x = 1; x < width; x++) {
      if (!isInk(y * width + x)) continue;
      // Stroke edges count most, so that a rule or a blot does not decide.
      densities[y] += isInk(y * width + x - 1) ? 0.25 : 1;
      left = Math.min(left, x);
      right = Math.max(right, x);
    }
  }
  const minDensity = MIN_DENSITY_RATIO * Math.max(...densities);
  const rows = [...densities.keys()].filter((y) => densities[y] > minDensity && y > 0.08 * height && y < 0.95 * height);
  if (rows.length === 0 || right - left < 8) return undefined;
  const bottom = rows[rows.length - 1] + 1;
  return {
    baseline: [
      [left, bottom],
      [right, bottom],
    ],
    height: Math.min(1.15 * height, Math.max(0.55 * height, LINE_HEIGHTS_PER_X_HEIGHT * (bottom - rows[0]))),
  };
}

/** Stacks line images into one page of their paper's colour, with `padding` pixels around each. */
export function stackLineImages(
  images: GreyImage[],
  padding: number,
): { page: GreyImage; shapes: (LineShape | undefined)[] } {
  const width = Math.max(...images.map((image) => image.width)) + 2 * padding;
  const height = images.reduce((total, image) => total + image.height + padding, padding);
  const pixels = new Uint8Array(width * height).fill(computeGreyQuantiles(images[0].pixels, [0.6])[0]);
  let top = padding;
  const shapes = images.map((image): LineShape | undefined => {
    for (let y = 0; y < image.height; y++)
      pixels.set(image.pixels.subarray(y * image.width, (y + 1) * image.width), (top + y) * width + padding);
    const shape = estimateLineShape(image);
    const moved: LineShape | undefined = shape && {
      ...shape,
      baseline: shape.baseline.map(([x, y]) => [x + padding, y + top]),
    };
    top += image.height + padding;
    return moved;
  });
  return { page: { width, height, pixels }, shapes };
}

export function extractIsolatedLine(image: GreyImage): GreyImage | undefined {
  const { page, shapes } = stackLineImages([image], Math.round(0.7 * image.height));
  return shapes[0] && extractLineImage(page, shapes[0]);
}
