// A new reading may join words that a person edited separately. This separates the unedited part again.
import { type Box, computeOverlapX, getRight } from '../geometry/box.ts';
import type { Span } from '../text/align.ts';
import { splitGraphemes } from '../text/normalise.ts';
import { clamp } from '../util/numbers.ts';
import { overlapsAlongLine } from './line-frame.ts';

/** Text and its box, in the local coordinates of a line. */
export interface TextSegment {
  text: string;
  box: Box;
}

/** The grapheme range of a word that a claimed segment covers. */
interface CoveredRange extends Span {
  box: Box;
  isTextMatch: boolean;
}

/** The maximum distance, in graphemes, between a text match and the position that the boxes predict. */
const MAX_MATCH_OFFSET = 2;
/** In line heights. The boxes of neighboring words overlap less than this, so a larger overlap is shared text. */
const MIN_OVERLAP = 0.75;

/** Returns the parts of `word` outside all `claims`, in order, or undefined if no claim covers any of it. */
export function subtractClaims(word: TextSegment, claims: TextSegment[]): TextSegment[] | undefined {
  const characters = splitGraphemes(word.text);
  const allRanges = claims
    .filter(({ box }) => overlapsAlongLine(box, word.box) || computeOverlapX(box, word.box) >= MIN_OVERLAP * box.height)
    .map((claim) => locateClaim(claim, characters, word.box))
    .filter((range) => range.to > range.from);
  const textMatches = allRanges.filter((range) => range.isTextMatch);
  const isSuperseded = (range: CoveredRange): boolean =>
    !range.isTextMatch &&
    textMatches.some(({ box }) => range.box.width - computeOverlapX(box, range.box) < box.height / 2);
  const ranges = allRanges.filter((range) => !isSuperseded(range)).sort((a, b) => a.from - b.from);
  if (ranges.length === 0) return undefined;

  const parts: TextSegment[] = [];
  let index = 0;
  let x = word.box.x;
  const addPart = (endIndex: number, endX: number): void => {
    if (endIndex <= index || endX <= x) return;
    parts.push({ text: characters.slice(index, endIndex).join(''), box: { ...word.box, x, width: endX - x } });
  };
  for (const range of ranges) {
    addPart(range.from, range.box.x);
    index = Math.max(index, range.to);
    x = Math.max(x, getRight(range.box));
  }
  addPart(characters.length, getRight(word.box));
  return parts;
}

/** Uses the claim's text if the word contains it near the expected position, and otherwise equal character widths. */
function locateClaim({ text, box }: TextSegment, characters: string[], wordBox: Box): CoveredRange {
  const toIndex = (x: number): number =>
    clamp(Math.round(((x - wordBox.x) / wordBox.width) * characters.length), 0, characters.length);
  const expectedStart = toIndex(box.x);
  const length = splitGraphemes(text).length;
  for (let offset = 0; offset <= MAX_MATCH_OFFSET; offset++) {
    const from = [expectedStart - offset, expectedStart + offset].find(
      (start) => start >= 0 && characters.slice(start, start + length).join('') === text,
    );
    if (from !== undefined) return { from, to: from + length, box, isTextMatch: true };
  }
  return { from: expectedStart, to: toIndex(getRight(box)), box, isTextMatch: false };
}
