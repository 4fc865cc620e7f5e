import type { Point } from '../../geometry/box.ts';
import { toLineImageColumn } from '../../image/input-tensor.ts';
import { LINE_IMAGE, type LineImage } from '../../image/line-image.ts';
import type { Span } from '../../text/align.ts';

/** The rows of a line image that a word box spans. */
const BOX_TOP = LINE_IMAGE.baseline - 0.66 * LINE_IMAGE.scale;
const BOX_BOTTOM = LINE_IMAGE.baseline + 0.22 * LINE_IMAGE.scale;
/** The rows that only this line's x-height letters occupy. */
const CORE_TOP = Math.round(LINE_IMAGE.baseline - 0.4 * LINE_IMAGE.scale);
const CORE_BOTTOM = Math.round(LINE_IMAGE.baseline + 2);
/** CTC locates one point of a character. Its ink extends at most this many columns from that point. */
const MAX_INK_DISTANCE = 0.55 * LINE_IMAGE.scale;
const PADDING = 2;
const INK_THRESHOLD = 110;

/** Converts `wordSpans` (fractions of the line's width) to line image columns, expanded to cover each word's ink. */
export function computeWordColumns(lineImage: LineImage, wordSpans: Span[]): Span[] {
  const ink = countInkByColumn(lineImage);
  const sortedSpans = wordSpans.toSorted((a, b) => a.from - b.from);
  const columnSpans = sortedSpans.map(({ from, to }) => ({
    from: toLineImageColumn(lineImage, from),
    to: toLineImageColumn(lineImage, to),
  }));
  const boundaries = columnSpans.slice(1).map((span, i) => findWordBoundary(ink, columnSpans[i].to, span.from));
  const columns = columnSpans.map((span, i) => {
    const left = boundaries[i - 1] ?? 0;
    const right = boundaries[i] ?? lineImage.width;
    let from = Math.ceil(Math.max(left, span.from - MAX_INK_DISTANCE));
    let to = Math.floor(Math.min(right, span.to + MAX_INK_DISTANCE));
    while (from < span.from && ink[from] === 0) from++;
    while (to > span.to && ink[to - 1] === 0) to--;
    return { from: Math.max(left, from - PADDING), to: Math.min(right, to + PADDING) };
  });
  return wordSpans.map((span) => columns[sortedSpans.indexOf(span)]);
}

function countInkByColumn({ pixels, width }: LineImage): Uint8Array {
  const ink = new Uint8Array(width);
  for (let row = CORE_TOP; row < CORE_BOTTOM; row++) {
    for (let x = 0; x < width; x++) if (pixels[row * width + x] > INK_THRESHOLD) ink[x]++;
  }
  return ink;
}

/** The column between two words that has the least ink around it, and of those the most central. */
function findWordBoundary(ink: Uint8Array, from: number, to: number): number {
  const middle = (from + to) / 2;
  let bestColumn = middle;
  let minCost = Infinity;
  for (let x = Math.ceil(from); x <= to; x++) {
    const cost = ink[x - 2] + ink[x - 1] + ink[x] + ink[x + 1] + 0.2 * Math.abs(x - middle);
    if (cost < minCost) {
      bestColumn = x;
      minCost = cost;
    }
  }
  return bestColumn;
}

/** The polygon, in page coordinates, of a span of line image columns. */
export function computeOutline(lineImage: LineImage, { from, to }: Span): Point[] {
  const stepCount = Math.max(1, Math.round((to - from) / (3 * LINE_IMAGE.scale)));
  const columns = Array.from({ length: stepCount + 1 }, (_, i) => from + (i * (to - from)) / stepCount);
  return [
    ...columns.map((x) => lineImage.toPagePoint(x, BOX_TOP)),
    ...columns.toReversed().map((x) => lineImage.toPagePoint(x, BOX_BOTTOM)),
  ];
}

/** The height of the line that has this outline. */
export function getLineHeightFromOutline(outline: Point[]): number {
  const [topX, topY] = outline[0];
  const [bottomX, bottomY] = outline[outline.length - 1];
  return (Math.hypot(bottomX - topX, bottomY - topY) * LINE_IMAGE.scale) / (BOX_BOTTOM - BOX_TOP);
}
