// Assigns the words of a vision-language model's response to the detected lines.

import type { Span } from '../../text/align.ts';
import { toSearchKey } from '../../text/normalise.ts';
import { maxBy } from '../../util/numbers.ts';

export interface ResponseWord {
  text: string;
  /** The index of its line in the response. */
  line: number;
}

/** A match may need at most this many edits per character. Unrelated text needs about 0.75. */
const MAX_EDIT_RATIO = 0.6;
/** The cost, in edits, of a match that starts or ends inside a line of the response. */
const MID_LINE_COST = 2;
/** The number of adjacent characters that a match may absorb, such as an initial or a word that the guide missed. */
const MAX_EXTENSION_LENGTH = 12;

interface Match extends Span {
  gain: number;
}

const toMatchKey = (word: string): string => toSearchKey(word) || word;

/**
 * Returns the span of `words`, if any, for each guide (a draft text of a detected line, in reading order). The response
 * may drop, repeat, reorder, join and split lines. No word is assigned twice.
 */
export function assignResponseWords(words: ResponseWord[], guides: string[]): (Span | undefined)[] {
  const keys = words.map((word) => toMatchKey(word.text));
  const isAssigned = words.map(() => false);
  const spans: (Span | undefined)[] = guides.map(() => undefined);
  const findLineMatch = (line: number): Match =>
    findBestMatch(
      guides[line].split(' ').map(toMatchKey).join(' '),
      words,
      keys,
      isAssigned,
      (line * words.length) / guides.length,
    );
  const pendingMatches = new Map(guides.map((_, line) => [line, findLineMatch(line)]));
  // The matches with the highest gain are assigned first, so a short line cannot take part of a long one.
  while (pendingMatches.size > 0) {
    const [line, match] = maxBy([...pendingMatches], ([, { gain }]) => gain);
    if (match.gain <= 0) break;
    if (isAssigned.slice(match.from, match.to).includes(true)) pendingMatches.set(line, findLineMatch(line));
    else {
      spans[line] = { from: match.from, to: match.to };
      isAssigned.fill(true, match.from, match.to);
      pendingMatches.delete(line);
    }
  }
  for (const span of spans) if (span) extendSpan(span, words, isAssigned);
  assignUnmatchedLines(spans, words, guides, isAssigned);
  return spans;
}

const isLineStart = (words: ResponseWord[], wordIndex: number): boolean =>
  words[wordIndex - 1]?.line !== words[wordIndex]?.line;

/**
 * The span of unassigned words with the smallest edit distance to `guide`. Ties go to the nearest to `expectedIndex`.
 */
function findBestMatch(
  guide: string,
  words: ResponseWord[],
  keys: string[],
  isAssigned: boolean[],
  expectedIndex: number,
): Match {
  let best: Match = { from: 0, to: 0, gain: 0 };
  const costs = new Float64Array(guide.length + 1).fill(Infinity);
  const starts = new Int32Array(guide.length + 1);
  const updateCell = (index: number, cost: number, start: number): void => {
    costs[index] = cost;
    starts[index] = start;
  };
  const consumeCharacter = (character: string): void => {
    let diagonal = costs[0]++;
    let diagonalStart = starts[0];
    for (let i = 1; i <= guide.length; i++) {
      const substitutionCost = diagonal + (guide[i - 1] === character ? 0 : 1);
      const start = diagonalStart;
      diagonal = costs[i]++;
      diagonalStart = starts[i];
      if (substitutionCost <= costs[i]) updateCell(i, substitutionCost, start);
      if (costs[i - 1] + 1 < costs[i]) updateCell(i, costs[i - 1] + 1, starts[i - 1]);
    }
  };
  for (const [wordIndex, key] of keys.entries()) {
    if (isAssigned[wordIndex]) {
      costs.fill(Infinity);
      continue;
    }
    const startCost =
      (isLineStart(words, wordIndex) ? 0 : MID_LINE_COST) + Math.abs(wordIndex - expectedIndex) / (10 * keys.length);
    for (let i = 0; i <= guide.length; i++) if (startCost + i < costs[i]) updateCell(i, startCost + i, wordIndex);
    for (let i = 0; i < key.length; i++) consumeCharacter(key[i]);
    const gain =
      MAX_EDIT_RATIO * guide.length - costs[guide.length] - (isLineStart(words, wordIndex + 1) ? 0 : MID_LINE_COST);
    if (gain > best.gain) best = { from: starts[guide.length], to: wordIndex + 1, gain };
    consumeCharacter(' ');
  }
  return best;
}

const countCharacters = (words: ResponseWord[], from: number, to: number): number =>
  words.slice(from, to).reduce((total, word) => total + word.text.length, 0);

function extendSpan(span: Span, words: ResponseWord[], isAssigned: boolean[]): void {
  const maxLength = Math.max(MAX_EXTENSION_LENGTH, countCharacters(words, span.from, span.to) / 2);
  let { from, to } = span;
  while (!isLineStart(words, from) && !isAssigned[from - 1]) from--;
  while (!isLineStart(words, to) && !isAssigned[to]) to++;
  if (countCharacters(words, from, span.from) <= maxLength) span.from = from;
  if (countCharacters(words, span.to, to) <= maxLength) span.to = to;
  isAssigned.fill(true, span.from, span.to);
}

/**
 * Assigns unmatched lines by their order, where the page and the response have equally many. At the start or end of the
 * response this applies only to non-Latin text, because Latin text there may be the model's commentary.
 */
function assignUnmatchedLines(
  spans: (Span | undefined)[],
  words: ResponseWord[],
  guides: string[],
  isAssigned: boolean[],
): void {
  for (let first = 0, last = 0; first < spans.length; first = last + 1) {
    for (last = first; last < spans.length && !spans[last]; ) last++;
    const from = spans[first - 1]?.to ?? 0;
    const to = spans[last]?.from ?? words.length;
    const starts = [...words.keys()].slice(from, to).filter((wordIndex) => isLineStart(words, wordIndex));
    const isInterior = first > 0 && last < spans.length;
    const lines = starts
      .map((start, i) => ({ from: start, to: starts[i + 1] ?? to }))
      .filter((line) => !isAssigned.slice(line.from, line.to).includes(true))
      .filter((line) => isInterior || isOtherScript(words.slice(line.from, line.to)));
    if (lines.length !== last - first) continue;
    for (const [i, line] of lines.entries()) {
      const ratio = (countCharacters(words, line.from, line.to) + 5) / (guides[first + i].length + 5);
      if (ratio > 0.3 && ratio < 3) spans[first + i] = line;
    }
  }
}

function isOtherScript(words: ResponseWord[]): boolean {
  const letters = words.map((word) => word.text.replace(/\P{L}/gu, '')).join('');
  return 2 * letters.replace(/\p{Script=Latin}/gu, '').length > letters.length;
}
