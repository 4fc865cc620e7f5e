import type { GreyImage } from './grey-image.ts';

const GRID_SIZE = 24;
/** Smaller differences between two cells' means, in grey levels, are noise. */
const MIN_DIFFERENCE = 1.5;
/** The fraction of non-flat cells that may differ between two encodings of one image. */
const MAX_MISMATCH_RATIO = 0.15;
const FLAT = '0';

/**
 * A difference hash that survives resizing and recompression. Each character tells whether a cell of a grid is brighter
 * than its left neighbor (`+`), darker (`-`) or the same (`0`).
 */
export function computePerceptualHash({ width, height, pixels }: GreyImage): string {
  const getEdge = (index: number, length: number): number => Math.round((index * length) / GRID_SIZE);
  let hash = '';
  for (let row = 0; row < GRID_SIZE; row++) {
    const top = getEdge(row, height);
    const bottom = getEdge(row + 1, height);
    let previousMean = 0;
    for (let column = 0; column < GRID_SIZE; column++) {
      const left = getEdge(column, width);
      const right = getEdge(column + 1, width);
      let total = 0;
      for (let y = top; y < bottom; y++) for (let x = left; x < right; x++) total += pixels[y * width + x];
      const mean = total / Math.max(1, (bottom - top) * (right - left));
      const difference = mean - previousMean;
      if (column > 0) hash += Math.abs(difference) < MIN_DIFFERENCE ? FLAT : difference > 0 ? '+' : '-';
      previousMean = mean;
    }
  }
  return hash;
}

/** From 0 to 1: the fraction of the cells that differ, among those that are not flat in both hashes. */
function computeHashDistance(first: string, second: string): number {
  const pairs = [...first].map((cell, index) => [cell, second[index]]).filter(([a, b]) => a !== FLAT || b !== FLAT);
  return pairs.filter(([a, b]) => a !== b).length / Math.max(1, pairs.length);
}

export const isSameImageHash = (first: string, second: string): boolean =>
  computeHashDistance(first, second) <= MAX_MISMATCH_RATIO;
