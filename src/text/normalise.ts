/** The form in which text is published and compared: NFC, with single spaces between words. */
export const normalizeText = (text: string): string => text.normalize('NFC').replace(/\s+/g, ' ').trim();

export const splitWords = (text: string): string[] => text.split(' ').filter(Boolean);

/** Each letter with its combining marks. Intl.Segmenter is far slower, and would attach a lone mark to a space. */
export const splitGraphemes = (text: string): string[] => text.match(/ |[^ ]\p{M}*/gu) ?? [];

/** Letters without a Unicode decomposition, and letters that scribes use interchangeably. */
const EQUIVALENT_LETTERS: Record<string, string> = {
  v: 'u',
  j: 'i',
  æ: 'ae',
  œ: 'oe',
  ß: 'ss',
  ł: 'l',
  ꝉ: 'l',
  đ: 'd',
  ħ: 'h',
  ƀ: 'b',
  ø: 'o',
  ı: 'i',
  ꝛ: 'r',
  '’': "'",
};
const FOLDED_CHARACTERS = new RegExp(`[${Object.keys(EQUIVALENT_LETTERS).join('')}\\p{M}\\p{Co}^]`, 'gu');

/** A word as it is searched: without case, marks or the punctuation around it, and with u for v and i for j. */
export function toSearchKey(word: string): string {
  const folded = word
    .normalize('NFKD')
    .toLowerCase()
    .replace(FOLDED_CHARACTERS, (letter) => EQUIVALENT_LETTERS[letter] ?? '');
  return /[^\p{P}](.*[^\p{P}])?/u.exec(folded)?.[0] ?? folded;
}

const CONFUSABLE_SCRIPTS = [/\p{Script=Latin}/u, /\p{Script=Greek}/u, /\p{Script=Cyrillic}/u];

/** Whether a word has letters of several alphabets that look alike, such as a Greek Α among Latin letters. */
export function mixesScripts(word: string): boolean {
  const letters = word.replace(/[\p{M}\p{Lm}]/gu, '');
  return CONFUSABLE_SCRIPTS.filter((script) => script.test(letters)).length > 1;
}

export const trimPunctuation = (word: string): string => word.replace(/^\p{P}+|\p{P}+$/gu, '');

/** A word as the lexicon lists it. */
export const toLexiconKey = (word: string): string => trimPunctuation(word.toLowerCase());

/** A token of only punctuation has no position in the index or in a query. */
export const isSearchable = (word: string): boolean => /[\p{L}\p{N}⁊&]/u.test(word);
