// Finds the cells of an image that contain strokes, and tells whether these are darker or lighter than their background.
import { type Box, getArea, getBottom, getRight } from '../geometry/box.ts';
import { computeGreyQuantiles, type GreyImage } from './grey-image.ts';

/** Images are analysed at about this pixel count, but with a short side of at least `MIN_SHORT_SIDE` pixels. */
const ANALYSIS_PIXELS = 1_200_000;
const MIN_SHORT_SIDE = 700;
/** About two line heights of an ordinary page, in analysed pixels. */
export const CELL_SIZE = 48;
/** In grey levels. Paper grain and JPEG noise stay below it, and faded ink exceeds it. */
const MIN_CONTRAST = 20;
/** Ink is the minority of a cell's pixels, so it lies this many times farther from the median than the other extreme. */
const MIN_ASYMMETRY = 1.5;
/** The number of stroke edges that an average row and an average column cross. The edge of a leaf has too few. */
const MIN_CROSSINGS = { perAxis: 0.5, total: 2.5 };
/** A single cell may be a speck or a wormhole. */
const MIN_INK_CELLS = 2;

export interface StrokeCell {
  /** The grey levels of the cell's background and strokes. */
  background: number;
  ink: number;
}

export const isLightOnDark = (cell: StrokeCell): boolean => cell.ink > cell.background;

/** Keeps every `step`th pixel of every `step`th row. Unlike averaging, this preserves the contrast of thin strokes. */
export function subsampleForAnalysis(image: GreyImage): GreyImage & { step: number } {
  const idealStep = Math.min(
    Math.sqrt(getArea(image) / ANALYSIS_PIXELS),
    Math.min(image.width, image.height) / MIN_SHORT_SIDE,
  );
  const step = Math.max(1, Math.round(idealStep));
  const width = Math.ceil(image.width / step);
  const height = Math.ceil(image.height / step);
  const pixels = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) pixels[y * width + x] = image.pixels[(y * image.width + x) * step];
  }
  return { width, height, pixels, step };
}

/** Whether the image contains marks that look like writing, of either polarity. */
export const containsInk = (image: GreyImage): boolean =>
  findStrokeCells(subsampleForAnalysis(image)).length >= MIN_INK_CELLS;

/** Returns the cells of `bounds` that contain strokes. Only the pixel indices that `isIncluded` accepts are examined. */
export function findStrokeCells(
  image: GreyImage,
  bounds: Box = { x: 0, y: 0, width: image.width, height: image.height },
  isIncluded: (pixelIndex: number) => boolean = () => true,
): StrokeCell[] {
  const cells: StrokeCell[] = [];
  for (let y = bounds.y; y < getBottom(bounds); y += CELL_SIZE) {
    for (let x = bounds.x; x < getRight(bounds); x += CELL_SIZE) {
      const box = {
        x,
        y,
        width: Math.min(CELL_SIZE, getRight(bounds) - x),
        height: Math.min(CELL_SIZE, getBottom(bounds) - y),
      };
      const cell = analyzeCell(image, box, isIncluded);
      if (cell) cells.push(cell);
    }
  }
  return cells;
}

function analyzeCell(image: GreyImage, box: Box, isIncluded: (pixelIndex: number) => boolean): StrokeCell | undefined {
  const { pixels, width } = image;
  const samples = new Uint8Array(getArea(box));
  let sampleCount = 0;
  for (let y = box.y; y < getBottom(box); y++) {
    for (let index = y * width + box.x; index < y * width + getRight(box); index++) {
      if (isIncluded(index)) samples[sampleCount++] = pixels[index];
    }
  }
  if (sampleCount < CELL_SIZE ** 2 / 4) return undefined;
  const [darkest, background, lightest] = computeGreyQuantiles(samples.subarray(0, sampleCount), [0.02, 0.5, 0.98]);
  const darkContrast = background - darkest;
  const lightContrast = lightest - background;
  const contrast = Math.max(darkContrast, lightContrast);
  if (contrast < MIN_CONTRAST || contrast < MIN_ASYMMETRY * Math.min(darkContrast, lightContrast)) return undefined;

  const ink = lightContrast > darkContrast ? lightest : darkest;
  const threshold = (background + ink) / 2;
  const isEdge = (first: number, second: number): boolean =>
    pixels[first] > threshold ? pixels[second] <= threshold : pixels[second] > threshold;
  let horizontalEdges = 0;
  let verticalEdges = 0;
  for (let y = box.y + 1; y < getBottom(box); y++) {
    for (let index = y * width + box.x + 1; index < y * width + getRight(box); index++) {
      if (!isIncluded(index)) continue;
      if (isEdge(index, index - 1) && isIncluded(index - 1)) horizontalEdges++;
      if (isEdge(index, index - width) && isIncluded(index - width)) verticalEdges++;
    }
  }
  const rowCount = sampleCount / CELL_SIZE;
  const hasStrokes =
    Math.min(horizontalEdges, verticalEdges) >= MIN_CROSSINGS.perAxis * rowCount &&
    horizontalEdges + verticalEdges >= MIN_CROSSINGS.total * rowCount;
  return hasStrokes ? { background, ink } : undefined;
}
