// Derives the search terms of a page from its published words.
import { TEXT_FLOWS } from '../domain/reading.ts';
import type { TermKind } from '../domain/search-terms.ts';
import { isReviewed, type Line, type Region, type Word } from '../editing/page-elements.ts';
import { listExpansions } from '../text/abbreviations.ts';
import { isSearchable, splitWords, toSearchKey } from '../text/normalise.ts';
import { sum } from '../util/numbers.ts';

export interface Term {
  annotation: number;
  term: string;
  kind: TermKind;
  /** 0 for the published text. For an alternative reading, 100 minus its probability in percent. */
  rank: number;
  /** The id offsets of the previous word, the next word and the other half of a broken word; 0 if there is none. */
  behind: number;
  ahead: number;
  half: number;
}

/** The probability that one of the alternative readings of a wrong word is right. */
const ALTERNATIVE_COVERAGE = 0.55;
/** The exponent that flattens the raw shares of the alternatives, which are overconfident. */
const SHARE_EXPONENT = 0.6;
/** Indexing less probable readings would enlarge the store by 10% and raise recall by one percentage point. */
const MIN_PROBABILITY = 0.05;
/** A term refers to words up to this many positions away. */
const CONTEXT_WORD_COUNT = 2;

/** The words whose terms may differ after the words `changedIds` have changed without moving. */
export function expandToNeighborIds(regions: Region[], changedIds: Set<number>): Set<number> {
  const affectedWords = groupLinesByFlow(regions).flatMap((lines) => {
    const words = lines.flatMap((line) =>
      line.words.filter((word) => changedIds.has(word.id) || isSearchable(word.text)),
    );
    return words.flatMap((word, index) =>
      changedIds.has(word.id)
        ? words.slice(Math.max(0, index - CONTEXT_WORD_COUNT), index + CONTEXT_WORD_COUNT + 1)
        : [],
    );
  });
  return new Set(affectedWords.map((word) => word.id));
}

/** A phrase does not continue from the main text into a margin. */
const groupLinesByFlow = (regions: Region[]): Line[][] =>
  TEXT_FLOWS.map((type) => regions.filter((region) => region.type === type).flatMap((region) => region.lines));

/** The text of an illegible word is unverified: it has no terms, and it interrupts a phrase. */
const isLegible = (word: Word): boolean => word.mark !== 'illegible';

/** The terms of every word, or only of the words `wordIds`. */
export function extractTerms(regions: Region[], wordIds?: Set<number>): Term[] {
  return groupLinesByFlow(regions).flatMap((lines) => {
    const words = lines.flatMap((line) => line.words.filter((word) => isSearchable(word.text)));
    const lastWords = new Set(lines.map((line) => line.words.findLast((word) => word.text !== '-')));
    return words.flatMap((word, index) =>
      isLegible(word) && (wordIds?.has(word.id) ?? true) ? extractWordTerms(words, index, lastWords) : [],
    );
  });
}

function extractWordTerms(words: Word[], index: number, lastWords: Set<Word | undefined>): Term[] {
  const word = words[index];
  const termsByText = new Map<string, Term>();
  const getIdOffset = (distance: number): number => (words[index + distance]?.id ?? word.id) - word.id;
  const defaults = { annotation: word.id, rank: 0, behind: getIdOffset(-1), ahead: getIdOffset(1), half: 0 };
  const addTerm = (term: string, kind: TermKind, overrides?: Partial<Term>): void => {
    if (term && !termsByText.has(term)) termsByText.set(term, { ...defaults, term, kind, ...overrides });
  };
  for (const [term, kind] of listWordForms(word)) addTerm(term, kind);
  if (lastWords.has(word) && index + 1 < words.length) {
    const offsets = { ahead: getIdOffset(2), half: getIdOffset(1) };
    for (const term of listJoinedForms(word, words[index + 1])) addTerm(term, 'head', offsets);
  }
  if (index > 0 && lastWords.has(words[index - 1])) {
    const offsets = { behind: getIdOffset(-2), half: getIdOffset(-1) };
    for (const term of listJoinedForms(words[index - 1], word)) addTerm(term, 'tail', offsets);
  }
  for (const [term, probability] of listAlternativeTerms(word)) {
    addTerm(term, 'reading', { rank: Math.max(1, Math.round(100 * (1 - probability))) });
  }
  return [...termsByText.values()];
}

function listWordForms({ text, expansion }: Word): [string, TermKind][] {
  const key = toSearchKey(text);
  // "d'Orléans" is also found as "Orléans".
  const parts = /\p{P}/u.test(key) ? key.split(/\p{P}+/u).filter((part) => part.length > 1) : [];
  const expansions = expansion ? splitWords(expansion).map(toSearchKey) : listExpansions(text);
  return [
    [key, 'word'],
    ...parts.map((part): [string, TermKind] => [part, 'part']),
    ...expansions.map((term): [string, TermKind] => [term, 'abbreviation']),
  ];
}

/** Scribes seldom mark a word break, so the last word of any line may continue, unless punctuation ends it. */
function listJoinedForms(head: Word, tail: Word): string[] {
  if (/[.,;:!?]$/.test(head.text) || !isLegible(head) || !isLegible(tail)) return [];
  const text = head.text.replace(/[-=¬⸗]+$/, '') + tail.text.replace(/^[-=⸗]+/, '');
  return [toSearchKey(text), ...listExpansions(text).slice(0, 2)];
}

/** The terms of an unreviewed word's alternative readings, each with its probability of being right. */
function listAlternativeTerms(word: Word): [string, number][] {
  const totalProbability = ALTERNATIVE_COVERAGE * (1 - word.confidence);
  if (isReviewed(word) || totalProbability < MIN_PROBABILITY) return [];
  const alternatives = word.machine?.readings.filter(({ value }) => value !== word.text) ?? [];
  const weights = alternatives.map(({ share, count }) => (share + 1e-4 * count) ** SHARE_EXPONENT);
  const scale = totalProbability / (sum(weights) || 1);
  const probabilities = new Map<string, number>();
  for (const [index, { value }] of alternatives.entries()) {
    const probability = scale * weights[index];
    if (probability < MIN_PROBABILITY / 4) continue;
    for (const term of splitWords(value).map(toSearchKey))
      probabilities.set(term, (probabilities.get(term) ?? 0) + probability);
  }
  return [...probabilities].filter(([, probability]) => probability >= MIN_PROBABILITY);
}
