import { type Box, computeIntersectionArea, computeIou, getArea } from '../geometry/box.ts';
import { computeEditDistance } from '../text/align.ts';
import { createBoxIndex } from './box-index.ts';

export interface MatchableElement {
  box: Box;
  text: string;
}

export interface ElementMatching {
  /** For each new element, the index of the old element whose id it inherits, or -1. One-to-one. */
  predecessorIndexes: number[];
  /** For each old element, the index of the new element that its id redirects to, or -1. Many-to-one. */
  successorIndexes: number[];
}

/** The fraction of the smaller box that two elements must share to be related at all. */
const MIN_SHARED_FRACTION = 0.4;
/** The minimum of box IoU plus text similarity (0 to 2) for inheriting an id. */
const MIN_INHERITANCE_SCORE = 0.7;
/** Edit distance takes quadratic time, and a prefix of this length distinguishes lines and regions well enough. */
const MAX_COMPARED_LENGTH = 200;

/** From 0 (nothing in common) to 1 (equal). */
export function computeTextSimilarity(a: string, b: string): number {
  const [prefixA, prefixB] = [a, b].map((text) => text.slice(0, MAX_COMPARED_LENGTH));
  return 1 - computeEditDistance(prefixA, prefixB) / Math.max(prefixA.length, prefixB.length);
}

/** Matches regions, lines or words of one page to newer ones, greedily by box overlap plus text similarity. */
export function matchElements(oldElements: MatchableElement[], newElements: MatchableElement[]): ElementMatching {
  const searchNewElements = createBoxIndex(newElements.map(({ box }) => box));
  const pairs = oldElements.flatMap((a, oldIndex) =>
    searchNewElements(a.box).flatMap((newIndex) => {
      const b = newElements[newIndex];
      if (computeIntersectionArea(a.box, b.box) < MIN_SHARED_FRACTION * Math.min(getArea(a.box), getArea(b.box)))
        return [];
      const iou = computeIou(a.box, b.box);
      return { oldIndex, newIndex, score: iou + (a.text && b.text ? computeTextSimilarity(a.text, b.text) : iou) };
    }),
  );
  const predecessorIndexes = newElements.map(() => -1);
  const successorIndexes = oldElements.map(() => -1);
  const inheritedIndexes = new Set<number>();
  for (const { oldIndex, newIndex, score } of pairs.sort((a, b) => b.score - a.score)) {
    if (successorIndexes[oldIndex] < 0) successorIndexes[oldIndex] = newIndex;
    if (score < MIN_INHERITANCE_SCORE || inheritedIndexes.has(oldIndex) || predecessorIndexes[newIndex] >= 0) continue;
    predecessorIndexes[newIndex] = oldIndex;
    inheritedIndexes.add(oldIndex);
  }
  return { predecessorIndexes, successorIndexes };
}
