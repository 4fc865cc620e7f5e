import { type Box, computeOverlapX, getCentre, getRight } from '../geometry/box.ts';
import { getBaselineRotation, rotateBox } from '../geometry/rotation.ts';
import { detectDirection } from '../text/direction.ts';
import type { LineRef, WordRef } from './page-elements.ts';

/** A coordinate system in which a line is horizontal and x increases in reading order, also for right-to-left text. */
export interface LineFrame {
  toLocal(box: Box): Box;
  toCanvas(box: Box): Box;
}

/** `words`, in reading order, determine the direction: by their boxes if there are several, otherwise by script. */
export function createLineFrame(line: Pick<LineRef, 'baseline'>, words: Omit<WordRef, 'id'>[]): LineFrame {
  const rotation = getBaselineRotation(line.baseline);
  const getCenterX = (index: number): number => getCentre(rotateBox(words[index].box, -rotation))[0];
  const isMirrored =
    words.length > 1 ? getCenterX(words.length - 1) < getCenterX(0) : detectDirection(words[0]?.text ?? '') === 'rtl';
  const mirrorBox = (box: Box): Box => (isMirrored ? { ...box, x: -getRight(box) } : box);
  return {
    toLocal: (box) => mirrorBox(rotateBox(box, -rotation)),
    toCanvas: (box) => rotateBox(mirrorBox(box), rotation),
  };
}

/** The number of `words` whose center precedes the center of `box` along the line. */
export function countWordsBefore(frame: LineFrame, words: { box: Box }[], box: Box): number {
  const [x] = getCentre(frame.toLocal(box));
  return words.filter((word) => getCentre(frame.toLocal(word.box))[0] < x).length;
}

/** Whether two boxes in local coordinates share at least half of the narrower one's width. */
export const overlapsAlongLine = (a: Box, b: Box): boolean => computeOverlapX(a, b) >= Math.min(a.width, b.width) / 2;
