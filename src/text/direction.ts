import bidiFactory, { type Bidi } from 'bidi-js';

export type Direction = 'ltr' | 'rtl';

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g;

// Created lazily: unpacking its tables is slow, and most documents do not need them.
let bidi: Bidi | undefined;

export const hasRightToLeft = (text: string): boolean => text.search(RIGHT_TO_LEFT) >= 0;

/** The direction of the majority of letters. Unlike the first strong character, it is the same in visual and logical order. */
export function detectDirection(text: string): Direction {
  const letters = text.replace(/\P{L}/gu, '');
  return 2 * (letters.match(RIGHT_TO_LEFT)?.length ?? 0) > letters.length ? 'rtl' : 'ltr';
}

/**
 * Converts logical order to visual order (left to right, as a recogniser emits characters), or the reverse.
 * `words` gives, for each word of the result, the index of the input word that it begins with.
 */
export function reorderBidi(input: string, direction = detectDirection(input)): { text: string; words: number[] } {
  if (direction === 'ltr' && !hasRightToLeft(input)) {
    return { text: input, words: input ? [...input.split(' ').keys()] : [] };
  }
  // Its types describe an ES module, but Node loads the CommonJS file.
  bidi ??= (bidiFactory as unknown as () => Bidi)();
  const decomposed = input.normalize('NFD');
  const embedding = bidi.getEmbeddingLevels(decomposed, direction);
  const wordIndexByOffset = decomposed.split(' ').flatMap((word, i) => Array<number>(word.length + 1).fill(i));
  const words: number[] = [];
  let text = '';
  for (const offset of bidi.getReorderedIndices(decomposed, embedding)) {
    if (text === '' || text.endsWith(' ')) words.push(wordIndexByOffset[offset]);
    text += (embedding.levels[offset] & 1 && bidi.getMirroredCharacter(decomposed[offset])) || decomposed[offset];
  }
  return { text: text.normalize('NFC'), words };
}
