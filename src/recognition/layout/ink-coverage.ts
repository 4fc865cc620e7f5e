import type { Box } from '../../geometry/box.ts';
import type { GreyImage } from '../../image/grey-image.ts';

const CELLS_PER_SIDE = 40;
/** The minimum grey-level difference of an edge. Paper grain and show-through stay below it. */
const MIN_EDGE_CONTRAST = 36;
/** The minimum fraction of a cell's samples that are edges, in both directions, if it contains ink. */
const MIN_EDGE_RATIO = 0.06;

/** The fractions of the page's area that contain strokes, inside `boxes` and outside them. */
export function measureInkCoverage(
  { pixels, width, height }: GreyImage,
  boxes: Box[],
): { inside: number; outside: number } {
  const cellSize = Math.max(8, Math.ceil(Math.sqrt(width * height) / CELLS_PER_SIDE));
  const step = Math.max(1, cellSize >> 4);
  const coverage = { inside: 0, outside: 0 };
  for (let top = 0; top + cellSize + step <= height; top += cellSize) {
    for (let left = 0; left + cellSize + step <= width; left += cellSize) {
      let horizontalEdgeCount = 0;
      let verticalEdgeCount = 0;
      let sampleCount = 0;
      for (let y = top; y < top + cellSize; y += step) {
        for (let index = y * width + left; index < y * width + left + cellSize; index += step, sampleCount++) {
          if (Math.abs(pixels[index] - pixels[index + step]) > MIN_EDGE_CONTRAST) horizontalEdgeCount++;
          if (Math.abs(pixels[index] - pixels[index + step * width]) > MIN_EDGE_CONTRAST) verticalEdgeCount++;
        }
      }
      // The edge of a leaf has a gradient in one direction only.
      if (Math.min(horizontalEdgeCount, verticalEdgeCount) < MIN_EDGE_RATIO * sampleCount) continue;
      const overlapsCell = (box: Box): boolean =>
        box.x < left + cellSize && box.x + box.width > left && box.y < top + cellSize && box.y + box.height > top;
      coverage[boxes.some(overlapsCell) ? 'inside' : 'outside'] += cellSize ** 2 / (width * height);
    }
  }
  return coverage;
}
