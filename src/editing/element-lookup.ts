// Finds the element of a page that corresponds to a reference or a box from another reading.
import {
  type Box,
  computeIntersectionArea,
  computeIou,
  computeOverlapY,
  getArea,
  getBoundingBox,
  getCentre,
  padBox,
} from '../geometry/box.ts';
import { computeDistanceToPolyline } from '../geometry/polyline.ts';
import { getBaselineRotation, rotateBox, rotatePoint } from '../geometry/rotation.ts';
import { maxBy } from '../util/numbers.ts';
import { createBoxIndex } from './box-index.ts';
import type { ElementRef, Line, LineRef, WordRef } from './page-elements.ts';

/** The maximum distance between a word's baseline and its line's, in word heights. */
const MAX_BASELINE_DISTANCE = 0.45;
/** The minimum intersection over union of two boxes that denote the same element. */
const MIN_ELEMENT_IOU = 0.3;
/** The same for two lines, which must also have about the same length. */
const MIN_LINE_IOU = 0.7;
/** The fraction of the taller box's height that two words of one row share. */
const MIN_ROW_OVERLAP = 0.7;

/** In heights of `box`. A word's baseline is assumed to lie a quarter of its height below its center. */
function computeBaselineDistance({ baseline }: LineRef, box: Box): number {
  const rotation = getBaselineRotation(baseline);
  const horizontalBox = rotateBox(box, -rotation);
  const [x, y] = getCentre(horizontalBox);
  return (
    computeDistanceToPolyline(baseline, rotatePoint([x, y + 0.25 * horizontalBox.height], rotation)) /
    horizontalBox.height
  );
}

export const isOnLine = (line: LineRef, box: Box): boolean =>
  computeBaselineDistance(line, box) <= MAX_BASELINE_DISTANCE;

/** Whether two boxes near `line` share most of their height, as a word and an interlinear gloss do not. */
export function isInSameRow({ baseline }: LineRef, a: Box, b: Box): boolean {
  const [first, second] = [a, b].map((box) => rotateBox(box, -getBaselineRotation(baseline)));
  return computeOverlapY(first, second) >= MIN_ROW_OVERLAP * Math.max(first.height, second.height);
}

export const isSameElement = (a: { box: Box }, b: { box: Box }): boolean => computeIou(a.box, b.box) > MIN_ELEMENT_IOU;
export const isSameLine = (a: LineRef, b: LineRef): boolean => computeIou(a.box, b.box) > MIN_LINE_IOU;

/** Whether at least half of the smaller box lies inside the other. */
export const coverSameInk = (a: { box: Box }, b: { box: Box }): boolean =>
  computeIntersectionArea(a.box, b.box) >= Math.min(getArea(a.box), getArea(b.box)) / 2;

/** Finds a candidate by id, or else the one whose box overlaps most. */
export function findElement<T extends ElementRef>(candidates: T[], reference: ElementRef): T | undefined {
  const withSameId = candidates.find(({ id }) => id === reference.id);
  if (withSameId) return withSameId;
  const overlapping = candidates.filter((candidate) => isSameElement(candidate, reference));
  return maxBy(overlapping, ({ box }) => computeIou(box, reference.box));
}

/** The returned function finds a word's line: the one that has the word's id, or else the nearest baseline. */
export function createLineLocator(lines: Line[]): (word: ElementRef) => Line | undefined {
  const entriesById = new Map<number, { word: WordRef; line: Line }>();
  for (const line of lines) {
    for (const word of [...(line.replacedWords ?? []), ...line.words]) entriesById.set(word.id, { word, line });
  }
  const searchBaselines = createBoxIndex(lines.map((line) => getBoundingBox(line.baseline)));
  return ({ id, box }) => {
    const entry = entriesById.get(id);
    if (entry && computeIntersectionArea(entry.word.box, box) > 0) return entry.line;
    const margin = Math.max(box.width, box.height) / 2;
    const nearbyLines = searchBaselines(padBox(box, margin, margin)).map((index) => lines[index]);
    const candidates = nearbyLines.filter((line) => isOnLine(line, box));
    return maxBy(candidates, (line) => -computeBaselineDistance(line, box));
  };
}
