import type { Span } from '../../text/align.ts';
import type { ConfidenceFeatures, TextStatistics } from '../confidence/features.ts';
import type { DecodingContext } from '../language/decoding-context.ts';

/** One reader's output for one line. All text is NFC, with single spaces, in logical order. */
export interface LineHypotheses {
  /** Null for a run that missed the line, which is not the same as reading it as empty. */
  runs: (string | null)[];
  /** The language of the line, and its model. */
  context: DecodingContext;
  /** The reader's best text, if it can decode a better one than any single run. */
  getBestText?(): string;
  /** The log-likelihood of any text, given the image. */
  computeLogLikelihood?(text: string): number;
  /** The log-probability that the reader reported for `text`, if one of its runs produced it. */
  getLogProbability?(text: string): number | undefined;
  /** Locates and scores each word of any text. */
  analyzeText(text: string): LineAnalysis;
}

export interface LineAnalysis {
  words: WordAnalysis[];
  statistics: TextStatistics;
}

export interface WordAnalysis {
  /** From its first character to its last, as fractions of the line's width from the left. */
  span: Span;
  /** The alternatives for this word, including the word itself. Empty if the reader cannot score them. */
  alternatives: RankedAlternative[];
  features: ConfidenceFeatures;
  /** The reader's alphabet lacks one of its characters, so the reader's score for it is ignored. */
  hasUnknownCharacter: boolean;
}

export interface RankedAlternative {
  value: string;
  share: number;
  /** Alternatives are listed in descending order of this score. */
  rankScore: number;
}
