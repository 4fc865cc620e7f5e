import { type Box, type Size, scaleBox } from '../geometry/box.ts';
import { type Rotation, rotateBox, rotatePoint } from '../geometry/rotation.ts';
import { clamp } from '../util/numbers.ts';

/** One byte for each pixel, in row-major order. */
export interface GreyImage extends Size {
  pixels: Uint8Array;
}

/** Returns for each fraction (0 to 1) the grey level at or below which that fraction of the pixels lies. */
export function computeGreyQuantiles(pixels: Uint8Array, fractions: number[]): number[] {
  const histogram = new Uint32Array(256);
  for (let index = 0; index < pixels.length; index++) histogram[pixels[index]]++;
  return fractions.map((fraction) => {
    let level = 0;
    for (let count = histogram[0]; count < fraction * pixels.length; count += histogram[level]) level++;
    return level;
  });
}

/** Crops the image to `box`, clipped to its bounds, and undoes the writing's `rotation`. */
export function cropImage(image: GreyImage, box: Box, rotation: Rotation = 0): GreyImage {
  const { x: left, y: top, width, height } = rotateBox(scaleBox(box, image, image), -rotation);
  if (rotation === 0 && width === image.width && height === image.height) return image;
  const getSourceIndex = (column: number, row: number): number => {
    const [x, y] = rotatePoint([left + column + 0.5, top + row + 0.5], rotation);
    return Math.floor(y) * image.width + Math.floor(x);
  };
  const stride = getSourceIndex(1, 0) - getSourceIndex(0, 0);
  const pixels = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    let sourceIndex = getSourceIndex(0, y);
    for (let x = 0; x < width; x++, sourceIndex += stride) pixels[y * width + x] = image.pixels[sourceIndex];
  }
  return { width, height, pixels };
}

/** Resamples with a box filter: each output pixel is the mean of the area that it covers. */
export function resizeImage(image: GreyImage, { width, height }: Size): GreyImage {
  const { tapCount, sourceIndices, weights } = computeFilterTaps(image.width, width);
  const rowFilter = computeFilterTaps(image.height, height);
  const pixels = new Uint8Array(width * height);
  const columnSums = new Uint16Array(4 * Math.ceil(image.width / 4));
  const sumIndices = sourceIndices.map(getSumIndex);
  let outputIndex = 0;
  for (let y = 0; y < height; y++) {
    columnSums.fill(0);
    for (let tap = y * rowFilter.tapCount; tap < (y + 1) * rowFilter.tapCount; tap++) {
      const weight = rowFilter.weights[tap];
      if (weight > 0) accumulateRow(image, rowFilter.sourceIndices[tap], weight, columnSums);
    }
    for (let tap = 0; tap < sumIndices.length; ) {
      // The weights of each axis add up to 2⁸, and the initial value rounds the division by 2¹⁶.
      let value = 1 << 15;
      for (const end = tap + tapCount; tap < end; tap++) value += weights[tap] * columnSums[sumIndices[tap]];
      pixels[outputIndex++] = value >> 16;
    }
  }
  return { width, height, pixels };
}

/** The index at which `accumulateRow` stores the sum of column `x`: the middle two of every four are swapped. */
const getSumIndex = (x: number): number => (x & ~3) | ((x & 1) << 1) | ((x >> 1) & 1);

/** Adds row `y` times `weight` to `columnSums`. One 32-bit multiplication serves two pixels, whose sums have 16 bits. */
function accumulateRow({ pixels, width }: GreyImage, y: number, weight: number, columnSums: Uint16Array): void {
  const row = new DataView(pixels.buffer, pixels.byteOffset + y * width, width);
  const sumPairs = new Int32Array(columnSums.buffer);
  let x = 0;
  for (; x + 4 <= width; x += 4) {
    const fourPixels = row.getInt32(x, true);
    sumPairs[x >> 1] += Math.imul(fourPixels & 0xff00ff, weight);
    sumPairs[(x >> 1) + 1] += Math.imul((fourPixels >> 8) & 0xff00ff, weight);
  }
  for (; x < width; x++) columnSums[getSumIndex(x)] += weight * row.getUint8(x);
}

/** For each output pixel of one axis, `tapCount` source indices and their weights, which add up to 256. */
interface FilterTaps {
  tapCount: number;
  sourceIndices: Int32Array;
  weights: Int32Array;
}

function computeFilterTaps(sourceLength: number, outputLength: number): FilterTaps {
  // A window of at least one source pixel makes upscaling a linear interpolation.
  const window = Math.max(1, sourceLength / outputLength);
  const tapCount = Math.min(sourceLength, Math.ceil(window) + 1);
  const sourceIndices = new Int32Array(outputLength * tapCount);
  const weights = new Int32Array(outputLength * tapCount);
  for (let outputIndex = 0; outputIndex < outputLength; outputIndex++) {
    const start = clamp(((outputIndex + 0.5) * sourceLength) / outputLength - window / 2, 0, sourceLength - window);
    const getCumulativeWeight = (edge: number): number => Math.round(256 * clamp((edge - start) / window, 0, 1));
    const firstIndex = Math.min(sourceLength - tapCount, Math.floor(start));
    for (let tap = 0; tap < tapCount; tap++) {
      const sourceIndex = firstIndex + tap;
      sourceIndices[outputIndex * tapCount + tap] = sourceIndex;
      weights[outputIndex * tapCount + tap] = getCumulativeWeight(sourceIndex + 1) - getCumulativeWeight(sourceIndex);
    }
  }
  return { tapCount, sourceIndices, weights };
}

export function invertImage({ width, height, pixels }: GreyImage): GreyImage {
  const inverted = new Uint8Array(pixels.length);
  for (let index = 0; index < pixels.length; index++) inverted[index] = 255 - pixels[index];
  return { width, height, pixels: inverted };
}
