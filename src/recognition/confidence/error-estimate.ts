import type { WordReading } from '../../domain/reading.ts';
import { splitGraphemes } from '../../text/normalise.ts';
import { round, sum, sumByKey } from '../../util/numbers.ts';

/** Counts that add up over lines, regions, pages and documents. */
export interface ExpectedErrors {
  words: number;
  wrongWords: number;
  characters: number;
  wrongCharacters: number;
}

export interface ErrorEstimate {
  confidence: number;
  /** The expected fraction of wrong words and characters in the published text. Missed text is not counted. */
  estimatedErrorRate: { words: number; characters: number };
}

export function countExpectedErrors(
  words: Pick<WordReading, 'text' | 'confidence' | 'wrongCharacters'>[],
): ExpectedErrors {
  return {
    words: words.length,
    wrongWords: words.length - sum(words.map((word) => word.confidence)),
    characters: sum(words.map((word) => splitGraphemes(word.text).length)),
    wrongCharacters: sum(words.map((word) => word.wrongCharacters)),
  };
}

export const sumExpectedErrors = (parts: ExpectedErrors[]): ExpectedErrors =>
  sumByKey(parts, ['words', 'wrongWords', 'characters', 'wrongCharacters']);

/** Returns undefined if there are no words. */
export function estimateErrorRate({
  words,
  wrongWords,
  characters,
  wrongCharacters,
}: ExpectedErrors): ErrorEstimate | undefined {
  if (words === 0) return undefined;
  return {
    confidence: round(1 - wrongWords / words, 3),
    estimatedErrorRate: { words: round(wrongWords / words, 3), characters: round(wrongCharacters / characters, 3) },
  };
}
