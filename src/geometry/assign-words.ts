import { maxBy } from '../util/numbers.ts';
import { type Box, getArea, getCentre, type Point, padBox, type Size, scalePoint } from './box.ts';
import { createLineIndex } from './line-index.ts';
import { computeDistanceToPolyline, getPolylineAngle, type LineShape } from './polyline.ts';
import { getBaselineRotation, rotatePoint, rotatePoints } from './rotation.ts';

/** Lines in a coordinate space of this size. A size of 0 stands for the canvas's. */
export interface PageLines extends Size {
  lines: LineShape[];
}

/** The distance from a baseline up to the centre of its words, in line heights. */
const CENTRE_OFFSET = 0.2;
/** The maximum distance between a word's centre and that of its line, in line heights. */
const MAX_DISTANCE = 0.75;

/**
 * Assigns each word, whose box is in `canvas` units, to the nearest of `page.lines`, or else to `unassigned`. A line's words
 * are sorted along its baseline, which is visual order.
 */
export function assignWordsToLines<Word extends { box: Box }>(
  words: Word[],
  canvas: Size,
  page: PageLines,
): { byLine: Word[][]; unassigned: Word[] } {
  const findNearbyLines = createLineIndex(page.lines);
  const assigned: { word: Word; offset: number }[][] = page.lines.map(() => []);
  const unassigned: Word[] = [];
  for (const word of words) {
    const [x, y] = scalePoint(getCentre(word.box), canvas, getArea(page) > 0 ? page : canvas);
    const nearbyLines = findNearbyLines(padBox({ x, y, width: 0, height: 0 }, word.box.height, word.box.height))
      .map((index) => ({ index, distance: measureDistance([x, y], page.lines[index], word.box.height) }))
      .filter(({ distance }) => distance <= MAX_DISTANCE);
    if (nearbyLines.length === 0) {
      unassigned.push(word);
      continue;
    }
    const { index } = maxBy(nearbyLines, ({ distance }) => -distance);
    const [[offset]] = rotatePoints([[x, y]], -getPolylineAngle(page.lines[index].baseline));
    assigned[index].push({ word, offset });
  }
  const byLine = assigned.map((line) => line.sort((a, b) => a.offset - b.offset).map(({ word }) => word));
  return { byLine, unassigned };
}

/** In line heights. */
function measureDistance([x, y]: Point, line: LineShape, defaultHeight: number): number {
  const height = line.height || defaultHeight;
  const [downX, downY] = rotatePoint([0, CENTRE_OFFSET * height], getBaselineRotation(line.baseline));
  return computeDistanceToPolyline(line.baseline, [x + downX, y + downY]) / height;
}
