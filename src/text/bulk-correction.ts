// Computes what a bulk correction makes of each word that its search found.
import { alignSequences } from './align.ts';
import { splitGraphemes, toSearchKey } from './normalise.ts';

export interface WordCorrection {
  /** The word after the correction. */
  text: string;
  /** The word has letters besides the replaced ones, which the person has not decided on. */
  isPartial: boolean;
}

/** Replaces the `length` code units of `word` at `offset`. */
export function replaceCharacters(word: string, offset: number, length: number, replacement: string): WordCorrection {
  const prefix = word.slice(0, offset);
  const suffix = word.slice(offset + length);
  return { text: prefix + replacement + suffix, isPartial: /[^\p{P}=¬]/u.test(prefix + suffix) };
}

/** The offset of each occurrence of `characters` in `word`. */
export const findOccurrences = (word: string, characters: string): number[] =>
  [...word.matchAll(new RegExp(RegExp.escape(characters), 'g'))].map(({ index }) => index);

/**
 * Corrects a word that a search for `query` found: the whole word without its surrounding punctuation, a part of it
 * between punctuation marks, or one half of a word that is broken over two lines. Returns undefined if it was found
 * in another way, such as by its expansion.
 */
export function correctSearchHit(word: string, query: string, replacement: string): WordCorrection | undefined {
  const key = toSearchKey(query);
  const core = /[^\p{P}](.*[^\p{P}])?|^\p{P}+$/u.exec(word);
  const match = [core, ...word.matchAll(/[^\p{P}]+/gu)].find((part) => part && toSearchKey(part[0]) === key);
  if (match) return replaceCharacters(word, match.index, match[0].length, replacement);

  const half = /[^\p{P}=¬](.*[^\p{P}=¬])?/u.exec(word);
  if (!half) return undefined;
  const queryCharacters = splitGraphemes(query);
  for (let breakIndex = 1; breakIndex < queryCharacters.length; breakIndex++) {
    const halves = [queryCharacters.slice(0, breakIndex), queryCharacters.slice(breakIndex)];
    const side = halves.findIndex((characters) => toSearchKey(characters.join('')) === toSearchKey(half[0]));
    if (side < 0) continue;
    return replaceCharacters(
      word,
      half.index,
      half[0].length,
      splitAtAlignedIndex(replacement, queryCharacters, breakIndex)[side],
    );
  }
  return undefined;
}

/** Splits `text` at the position that corresponds to `breakIndex` in `reference`. */
function splitAtAlignedIndex(text: string, reference: string[], breakIndex: number): string[] {
  const characters = splitGraphemes(text);
  const pairs = alignSequences(reference, characters);
  const pairCount = pairs.findIndex(([referenceIndex]) => referenceIndex === breakIndex);
  const headLength = pairs.slice(0, pairCount).filter(([, index]) => index >= 0).length;
  return [characters.slice(0, headLength).join(''), characters.slice(headLength).join('')];
}
