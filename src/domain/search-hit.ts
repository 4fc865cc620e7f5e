import type { Annotation } from './annotation.ts';

export const MATCH_KINDS = ['text', 'abbreviation', 'reading'] as const;

/** One occurrence of a search phrase. */
export interface SearchHit {
  /** The published words that match. */
  words: Annotation[];
  /** Whether the phrase is in the published text, in the expansion of an abbreviation, or in an alternative reading. */
  found: (typeof MATCH_KINDS)[number];
  /** The probability that the page has the phrase here. */
  probability: number;
  /** The text of the line before the first word, and after the last. */
  before: string;
  after: string;
}
