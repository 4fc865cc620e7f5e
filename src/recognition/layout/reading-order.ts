import type { TextFlow } from '../../domain/reading.ts';
import type { Point } from '../../geometry/box.ts';
import { computePolylineLength } from '../../geometry/polyline.ts';
import { getBaselineRotation, ROTATIONS, type Rotation, rotatePoint } from '../../geometry/rotation.ts';
import type { Direction } from '../../text/direction.ts';
import { mean, median, sum } from '../../util/numbers.ts';
import type { DetectedLine } from './trace-lines.ts';

export interface Block<Line> {
  type: TextFlow;
  lines: Line[];
}

/** A line on the deskewed page. Its span is inset, so that a stroke into a gutter does not merge two columns. */
interface PositionedLine<Line> {
  line: Line;
  left: number;
  right: number;
  y: number;
  height: number;
}

interface Column<Line> {
  left: number;
  right: number;
  lines: PositionedLine<Line>[];
}

/** Groups lines into blocks in reading order. Lines with a rotation other than the dominant one come last. */
export function sortIntoReadingOrder<Line extends DetectedLine>(
  lines: Line[],
  direction: Direction = 'ltr',
): Block<Line>[] {
  if (lines[0]?.block !== undefined) return groupByGivenBlocks(lines);
  const getTotalLength = (rotatedLines: Line[]): number =>
    sum(rotatedLines.map((line) => computePolylineLength(line.baseline)));
  return ROTATIONS.map((rotation) => ({
    rotation,
    rotatedLines: lines.filter((line) => getBaselineRotation(line.baseline) === rotation),
  }))
    .sort((a, b) => getTotalLength(b.rotatedLines) - getTotalLength(a.rotatedLines))
    .flatMap(({ rotation, rotatedLines }, i) =>
      groupIntoBlocks(deskewLines(rotatedLines, rotation, direction)).map(
        (block): Block<Line> => (i === 0 ? block : { ...block, type: 'aside' }),
      ),
    );
}

/** Orders headers, then the main text by columns, then glosses, then the notes beside and below the text. */
function groupIntoBlocks<Line extends DetectedLine>(lines: PositionedLine<Line>[]): Block<Line>[] {
  const sortedByY = lines.toSorted((a, b) => a.y - b.y);
  const isGloss = (item: PositionedLine<Line>): boolean => item.line.gloss > 0.5;
  const glosses = sortedByY.filter(isGloss);
  const positioned = sortedByY.filter((item) => !isGloss(item));
  const asides = findAsides(positioned);
  const main = positioned.filter((item) => !asides.has(item));
  const top = main.length > 0 ? main[0].y : 0;
  const createBlocks = (type: TextFlow, items: PositionedLine<Line>[]): Block<Line>[] =>
    splitIntoBlocks(sortByColumns(items)).map((group) => ({ type, lines: group.map((item) => item.line) }));
  const isAboveText = (item: PositionedLine<Line>): boolean => item.y + item.height / 2 < top;
  const above = [...asides].filter(isAboveText);
  const beside = [...asides].filter((item) => !isAboveText(item));
  return [
    ...createBlocks('aside', above),
    ...createBlocks('main', main),
    ...createBlocks('gloss', glosses),
    ...createBlocks('aside', beside),
  ];
}

function groupByGivenBlocks<Line extends DetectedLine>(lines: Line[]): Block<Line>[] {
  const blocks: Block<Line>[] = [];
  for (const [i, line] of lines.entries()) {
    if (line.block !== lines[i - 1]?.block) blocks.push({ type: line.aside > 0.5 ? 'aside' : 'main', lines: [] });
    blocks[blocks.length - 1].lines.push(line);
  }
  return blocks;
}

/** Removes rotation and skew. A right-to-left page is also mirrored. */
function deskewLines<Line extends DetectedLine>(
  lines: Line[],
  rotation: Rotation,
  direction: Direction,
): PositionedLine<Line>[] {
  const baselines = lines.map(({ baseline }) => baseline.map((point) => rotatePoint(point, -rotation)));
  const ends = baselines.map((baseline) => [baseline[0], baseline[baseline.length - 1]]);
  const longLines = ends.filter(([a, b], i) => b[0] - a[0] > 4 * lines[i].height);
  const skew = median(longLines.map(([a, b]) => Math.atan2(b[1] - a[1], b[0] - a[0])));
  const deskewPoint = ([x, y]: Point): Point => [
    (direction === 'rtl' ? -1 : 1) * (x * Math.cos(skew) + y * Math.sin(skew)),
    y * Math.cos(skew) - x * Math.sin(skew),
  ];
  return lines.map((line, i) => {
    const [from, to] = ends[i].map((point) => deskewPoint(point)[0]).sort((a, b) => a - b);
    const inset = Math.min(0.8 * line.height, 0.3 * (to - from));
    const y = mean(baselines[i].map((point) => deskewPoint(point)[1]));
    return { line, left: from + inset, right: to - inset, y, height: line.height };
  });
}

/** In line heights. */
const MIN_TEXT_LINE_LENGTH = 5;

/** Classifies each line by the mean `aside` probability of its vertical neighbours of similar width. */
function findAsides<Line extends DetectedLine>(positioned: PositionedLine<Line>[]): Set<PositionedLine<Line>> {
  const isAside = (item: PositionedLine<Line>): boolean => {
    const neighbours = positioned.filter((other) => {
      const overlapWidth = Math.min(item.right, other.right) - Math.max(item.left, other.left);
      const unionWidth = Math.max(item.right, other.right) - Math.min(item.left, other.left);
      return Math.abs(other.y - item.y) < 4 * item.height && overlapWidth >= 0.4 * unionWidth;
    });
    return mean(neighbours.map((other) => other.line.aside)) > 0.5;
  };
  // A page of only short cells is a table, which has no main text and therefore no asides.
  const hasText = positioned.some(({ left, right, height }) => right - left > MIN_TEXT_LINE_LENGTH * height);
  return new Set(hasText ? positioned.filter(isAside) : []);
}

/** `lines` are sorted by y. Where they form several columns, each column is ordered in turn. */
function sortByColumns<Line>(lines: PositionedLine<Line>[]): PositionedLine<Line>[] {
  const ordered: PositionedLine<Line>[] = [];
  while (ordered.length < lines.length) {
    const remaining = lines.slice(ordered.length);
    const columns = findLeadingColumns(remaining);
    if (columns.length > 0)
      ordered.push(...columns.flatMap((column) => sortByColumns(column.lines.sort((a, b) => a.y - b.y))));
    else ordered.push(...findLeadingRow(remaining));
  }
  return ordered;
}

/** The columns that the first lines form, down to a line that runs across them; none if they form only one. */
function findLeadingColumns<Line>(lines: PositionedLine<Line>[]): Column<Line>[] {
  let columns: Column<Line>[] = [];
  for (const item of lines) {
    const overlapping = columns.filter((column) => column.left <= item.right && item.left <= column.right);
    if (overlapping.filter(hasMinLineCount).length > 1) break;
    const [largest = { left: item.left, right: item.right, lines: [] }, ...others] = overlapping.toSorted(
      (a, b) => b.lines.length - a.lines.length,
    );
    largest.lines.push(...others.flatMap((column) => column.lines), item);
    largest.left = Math.min(item.left, ...overlapping.map((column) => column.left));
    largest.right = Math.max(item.right, ...overlapping.map((column) => column.right));
    columns = [...columns.filter((column) => !overlapping.includes(column)), largest];
  }
  return columns.filter(hasMinLineCount).length > 1 ? columns.sort((a, b) => a.left - b.left) : [];
}

const hasMinLineCount = (column: Column<unknown>): boolean => column.lines.length >= 3;

function findLeadingRow<Line>(lines: PositionedLine<Line>[]): PositionedLine<Line>[] {
  const end = lines.findIndex((item) => item.y - lines[0].y > 0.4 * lines[0].height);
  return lines.slice(0, end < 0 ? undefined : end).sort((a, b) => a.left - b.left);
}

/** Starts a new block wherever the next line does not lie just below or beside the last. */
function splitIntoBlocks<Line>(ordered: PositionedLine<Line>[]): PositionedLine<Line>[][] {
  const spacing = median(ordered.slice(1).map((item, i) => Math.abs(item.y - ordered[i].y)));
  const groups: PositionedLine<Line>[][] = [];
  let left = 0;
  let right = 0;
  for (const [i, item] of ordered.entries()) {
    const verticalStep = i > 0 ? item.y - ordered[i - 1].y : Infinity;
    const isNear = item.left < right + 3 * item.height && item.right > left - 3 * item.height;
    if (
      !isNear ||
      verticalStep < -item.height ||
      verticalStep > Math.max(2 * item.height, Math.min(2.2 * spacing, 4 * item.height))
    ) {
      groups.push([]);
      left = item.left;
      right = item.right;
    }
    groups[groups.length - 1].push(item);
    left = Math.min(left, item.left);
    right = Math.max(right, item.right);
  }
  return groups;
}
