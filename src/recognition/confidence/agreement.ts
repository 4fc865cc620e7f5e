import type { Flag } from '../../domain/reading.ts';
import { alignSequences, computeEditDistance } from '../../text/align.ts';
import { splitGraphemes } from '../../text/normalise.ts';
import { maxBy, sum } from '../../util/numbers.ts';

/** The index of the run with the smallest total edit distance to the others. */
export function findMedoidIndex<T>(runs: ArrayLike<T>[]): number {
  return maxBy([...runs.keys()], (i) => -sum(runs.map((run) => computeEditDistance(runs[i], run))));
}

/** For each pair of runs: 1 minus their grapheme edit distance divided by the longer length. */
export function computeRunSimilarityMatrix(runs: string[]): number[][] {
  const graphemesByRun = runs.map(splitGraphemes);
  return graphemesByRun.map((a) =>
    graphemesByRun.map((b) => 1 - computeEditDistance(a, b) / (Math.max(a.length, b.length) || 1)),
  );
}

/** One run, aligned to the published text. */
export interface RunAlignment {
  /** The run's grapheme for each published grapheme, or the empty string for a deletion. */
  graphemes: string[];
  /** The run's insertion before each published grapheme, and one more for the end of the line. */
  inserted: string[];
  /** The run's text for each published word. If the run joins two words, both get the joined text. */
  words: string[];
}

export function alignRun(text: string, run: string): RunAlignment {
  const published = splitGraphemes(text);
  const runGraphemes = splitGraphemes(run);
  const alignedGraphemes = published.map(() => '');
  const inserted = [...alignedGraphemes, ''];
  const words: string[] = [];
  // Aligned spaces divide the line into segments, each of which covers `count` published words.
  let segment = '';
  let count = text ? 1 : 0;
  let position = 0;
  const closeSegment = (): void => {
    for (; count > 0; count--) words.push(segment.trim());
    segment = '';
    count = 1;
  };
  for (const [i, j] of alignSequences(published, runGraphemes)) {
    const grapheme = runGraphemes[j] ?? '';
    if (i < 0) inserted[position] += grapheme;
    else alignedGraphemes[position++] = grapheme;
    if (published[i] === ' ' && grapheme === ' ') closeSegment();
    else {
      segment += grapheme;
      if (published[i] === ' ') count++;
    }
  }
  closeSegment();
  return { graphemes: alignedGraphemes, inserted, words: extractExactMatches(text, words) };
}

/** A segment may contain a published word exactly, next to a word that the run inserted or deleted. */
function extractExactMatches(text: string, segments: string[]): string[] {
  const published = text.split(' ');
  return segments.map((segment, i) => (segment.split(' ').includes(published[i]) ? published[i] : segment));
}

/** Counts equal values, most frequent first. */
export function countValues(values: string[]): { value: string; count: number }[] {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].map(([value, count]) => ({ value, count })).sort((a, b) => b.count - a.count);
}

/** A run that differs in length by this many graphemes has dropped or repeated text. */
const MIN_LENGTH_DIFFERENCE = 5;

export function detectDroppedOrRepeatedText(text: string, runs: (string | null)[]): Flag[] {
  const published = splitGraphemes(text);
  const flags = new Set<Flag>();
  for (const run of runs) {
    const runGraphemes = splitGraphemes(run ?? '');
    const lengthDifference = runGraphemes.length - published.length;
    if (run === null || -lengthDifference >= Math.max(MIN_LENGTH_DIFFERENCE, 0.15 * published.length))
      flags.add('dropped-text');
    if (
      lengthDifference >= MIN_LENGTH_DIFFERENCE &&
      countRepeatedCharacters(runGraphemes.join('')) > countRepeatedCharacters(text)
    )
      flags.add('repeated-text');
  }
  return [...flags];
}

/** The number of characters in `text` that directly repeat the preceding 3 to 60. */
const countRepeatedCharacters = (text: string): number =>
  text.length - `${text} `.replace(/(.{3,60}?)\1+/gu, '$1').length + 1;
