import type { Point } from '../geometry/box.ts';
import { computePolylineLength, createPolylineInterpolator, type LineShape } from '../geometry/polyline.ts';
import { computeGreyQuantiles, type GreyImage } from './grey-image.ts';

/** A line image has more margin and resolution than the recogniser's input, so that each run can take its own crop. */
export const LINE_IMAGE = {
  height: 80,
  /** The row of the baseline. */
  baseline: 51.5,
  /** Pixels per line height. */
  scale: 60 / 1.3,
  /** The margin past each end of the baseline, in line heights. */
  margin: 0.5,
} as const;

/** A lower bound in grey levels, so that normalisation does not amplify paper grain into ink. */
const MIN_CONTRAST = 24;

/** A line, straightened along its baseline. Paper is 0 and ink is 255. */
export interface LineImage extends GreyImage {
  /** The difference between paper and ink on the page, in grey levels. */
  contrast: number;
  /** Converts a position in the line image to page coordinates. */
  toPagePoint(column: number, row: number): Point;
}

export function extractLineImage(page: GreyImage, line: LineShape): LineImage {
  const step = line.height / LINE_IMAGE.scale;
  const width = Math.ceil((computePolylineLength(line.baseline) + 2 * LINE_IMAGE.margin * line.height) / step);
  const getColumnPose = createColumnLocator(line, step);
  const pixels = new Uint8Array(width * LINE_IMAGE.height);
  // Downscaling by more than 2 needs several samples per pixel, or thin strokes vanish.
  const samplesPerSide = Math.max(1, Math.round(step * 0.85));
  const totals = new Int32Array(LINE_IMAGE.height);
  const scale = 1 / (16 * samplesPerSide ** 2);
  for (let column = 0; column < width; column++) {
    totals.fill(0);
    for (let i = 0; i < samplesPerSide; i++)
      accumulateColumn(page, getColumnPose(column + (i + 0.5) / samplesPerSide), samplesPerSide, totals);
    for (let row = 0; row < LINE_IMAGE.height; row++) pixels[row * width + column] = totals[row] * scale + 0.5;
  }
  const contrast = normalizeContrast(pixels, width);
  const toPagePoint = (column: number, row: number): Point => {
    const { x, y, downX, downY } = getColumnPose(column);
    return [x + (row - LINE_IMAGE.baseline) * downX, y + (row - LINE_IMAGE.baseline) * downY];
  };
  return { width, height: LINE_IMAGE.height, pixels, contrast, toPagePoint };
}

/** A column's point on the baseline, and the page offset of one line image row. */
interface ColumnPose {
  x: number;
  y: number;
  downX: number;
  downY: number;
}

function createColumnLocator({ baseline, height }: LineShape, step: number): (column: number) => ColumnPose {
  const getCurrentPoint = createPolylineInterpolator(baseline);
  const getPointBehind = createPolylineInterpolator(baseline);
  const getPointAhead = createPolylineInterpolator(baseline);
  // The direction is averaged over several characters, so that a corner in the baseline does not distort them.
  const windowRadius = 2 * height;
  return (column) => {
    const distance = column * step - LINE_IMAGE.margin * height;
    const [x, y] = getCurrentPoint(distance);
    const from = getPointBehind(distance - windowRadius);
    const to = getPointAhead(distance + windowRadius);
    const dx = to[0] - from[0];
    const dy = to[1] - from[1];
    const scale = step / (Math.sqrt(dx * dx + dy * dy) || 1);
    return { x, y, downX: -dy * scale, downY: dx * scale };
  };
}

/** Bilinear sampling in fixed point (1/4096 pixel), which keeps the loop in integers. */
function accumulateColumn(
  { pixels, width, height }: GreyImage,
  pose: ColumnPose,
  samplesPerSide: number,
  totals: Int32Array,
): void {
  const toFixedPoint = (value: number): number => Math.round(4096 * value);
  const dx = toFixedPoint(pose.downX / samplesPerSide);
  const dy = toFixedPoint(pose.downY / samplesPerSide);
  let x = toFixedPoint(pose.x - 0.5 - LINE_IMAGE.baseline * pose.downX) + (dx >> 1);
  let y = toFixedPoint(pose.y - 0.5 - LINE_IMAGE.baseline * pose.downY) + (dy >> 1);
  const maxX = 4096 * (width - 1) - 1;
  const maxY = 4096 * (height - 1) - 1;
  for (let row = 0; row < LINE_IMAGE.height; row++) {
    let total = 0;
    for (let i = 0; i < samplesPerSide; i++, x += dx, y += dy) {
      const clampedX = Math.max(0, Math.min(x, maxX));
      const clampedY = Math.max(0, Math.min(y, maxY));
      const index = (clampedY >> 12) * width + (clampedX >> 12);
      const fractionX = (clampedX >> 4) & 255;
      const upper = (pixels[index] << 8) + fractionX * (pixels[index + 1] - pixels[index]);
      const lower = (pixels[index + width] << 8) + fractionX * (pixels[index + width + 1] - pixels[index + width]);
      total += (upper + ((((clampedY >> 4) & 255) * (lower - upper)) >> 8)) >> 4;
    }
    totals[row] += total;
  }
}

/** Maps paper to 0 and ink to 255 in place, using the quantiles of the line's own rows. Returns the contrast. */
function normalizeContrast(pixels: Uint8Array, width: number): number {
  const [ink, paper] = computeGreyQuantiles(pixels.subarray(10 * width, 70 * width), [0.02, 0.6]);
  const range = Math.max(MIN_CONTRAST, paper - ink);
  const lookupTable = Uint8ClampedArray.from({ length: 256 }, (_, level) => (255 * (paper - level)) / range);
  for (let i = 0; i < pixels.length; i++) pixels[i] = lookupTable[pixels[i]];
  return paper - ink;
}
