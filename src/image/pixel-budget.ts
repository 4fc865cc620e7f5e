import type { Size } from '../geometry/box.ts';

/** The longest ordinary page or opening, as a multiple of its short side. */
const MAX_PAGE_ASPECT_RATIO = 2.5;
/** An image with a shorter side, in pixels or canvas units, is a strip of a few lines. */
const MIN_SCROLL_WIDTH = 500;
const MAX_SCROLL_PIXELS = 64_000_000;

/** Returns `pagePixels` for an ordinary page. A scroll gets that budget for each page's worth of its length. */
export function scaleBudgetForScroll(pagePixels: number, { width, height }: Size): number {
  const shortSide = Math.min(width, height);
  if (shortSide < MIN_SCROLL_WIDTH) return pagePixels;
  const pageCount = Math.max(width, height) / shortSide / MAX_PAGE_ASPECT_RATIO;
  return Math.max(pagePixels, Math.min(MAX_SCROLL_PIXELS, pageCount * pagePixels));
}
