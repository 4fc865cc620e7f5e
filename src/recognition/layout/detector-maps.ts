import { type Box, getArea, type Size } from '../../geometry/box.ts';
import { cropImage, type GreyImage, resizeImage } from '../../image/grey-image.ts';
import type { DetectorNetwork } from '../networks/model.ts';

/** The detector's output channels, in order. All but `logHeight` are logits. */
export const MAP_NAMES = [
  // The band from each baseline up to the top of its small letters.
  'core',
  'ends',
  'logHeight',
  // Lines outside the main text: notes, numbers, running titles.
  'aside',
  'initial',
  // The core band of lines that run up or down.
  'sideways',
  'gloss',
  'rubric',
] as const;

/** The detector's output, at half the resolution of its input. */
export interface DetectorMaps extends Size, Record<(typeof MAP_NAMES)[number], Float32Array> {
  /** Page pixels per map pixel. */
  scale: number;
}

/** The height of the core band, in line heights. */
export const CORE_HEIGHT_RATIO = 0.38;
/** The line height, in map pixels, at which `logHeight` is 0. */
export const REFERENCE_LINE_HEIGHT = 12;
/** `logHeight` is the logarithm multiplied by this, which preserves its precision in int8. */
export const LOG_HEIGHT_SCALE = 8;

/** Runs the detector on `page` resized by `zoom`. */
export async function computeDetectorMaps(
  page: GreyImage,
  zoom: number,
  detector: DetectorNetwork,
): Promise<DetectorMaps> {
  const resized = resizeImage(page, { width: Math.ceil(page.width * zoom), height: Math.ceil(page.height * zoom) });
  const [width, height] = [resized.width, resized.height].map((side) => 16 * Math.ceil(side / 16));
  const output = await detectInWindows(resized, { width, height }, detector);
  return splitMaps(output, { width: width / 2, height: height / 2 }, 2 / zoom);
}

/** A larger input, such as a scroll, is split along its long side. Lengths are multiples of 16. */
const MAX_WINDOW_PIXELS = 6_000_000;
/** The context on both sides of a window, whose output is discarded. */
const WINDOW_MARGIN = 192;

async function detectInWindows(image: GreyImage, paddedSize: Size, detector: DetectorNetwork): Promise<Float32Array> {
  const { width, height } = paddedSize;
  if (width * height <= MAX_WINDOW_PIXELS) return detector(toPaddedTensor(image, width, height), height, width);
  const isTall = height > width;
  const length = Math.max(width, height);
  const stride = Math.max(
    WINDOW_MARGIN,
    16 * Math.floor(MAX_WINDOW_PIXELS / Math.min(width, height) / 16) - 2 * WINDOW_MARGIN,
  );
  const toBox = (start: number, end: number): Box =>
    isTall ? { x: 0, y: start, width, height: end - start } : { x: start, y: 0, width: end - start, height };
  const output = new Float32Array((MAP_NAMES.length * width * height) / 4);
  for (let start = 0; start < length; start += stride) {
    const core = toBox(start, Math.min(length, start + stride));
    const window = toBox(Math.max(0, start - WINDOW_MARGIN), Math.min(length, start + stride + WINDOW_MARGIN));
    const input = toPaddedTensor(cropImage(image, window), window.width, window.height);
    const maps = await detector(input, window.height, window.width);
    // The maps have half the resolution of the input.
    for (let mapIndex = 0; mapIndex < MAP_NAMES.length; mapIndex++) {
      for (let y = core.y; y < core.y + core.height; y += 2) {
        const source = ((mapIndex * window.height + y - window.y) * window.width) / 4 + (core.x - window.x) / 2;
        output.set(maps.subarray(source, source + core.width / 2), ((mapIndex * height + y) * width) / 4 + core.x / 2);
      }
    }
  }
  return output;
}

const INPUT_BY_GREY_LEVEL = Float32Array.from({ length: 256 }, (_, grey) => grey / 127.5 - 1);

function toPaddedTensor(resized: GreyImage, width: number, height: number): Float32Array {
  const input = new Float32Array(width * height);
  for (let y = 0; y < height; y++) {
    const row = resized.pixels.subarray(Math.min(y, resized.height - 1) * resized.width);
    for (let x = 0, rowOffset = y * width; x < resized.width; x++) input[rowOffset + x] = INPUT_BY_GREY_LEVEL[row[x]];
    input.fill(INPUT_BY_GREY_LEVEL[row[resized.width - 1]], y * width + resized.width, (y + 1) * width);
  }
  return input;
}

export function splitMaps(output: Float32Array, size: Size, scale: number): DetectorMaps {
  const maps = MAP_NAMES.map((name, i) => [name, output.subarray(i * getArea(size), (i + 1) * getArea(size))]);
  return { ...size, scale, ...Object.fromEntries(maps) };
}
