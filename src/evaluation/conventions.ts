import type { LinePair } from './line-matching.ts';

/** Characters that transcription guidelines write differently for the same sign. */
const CONVENTIONS: [pattern: RegExp, replacement: string][] = [
  [/[‘’‚‛ʼ]/g, "'"],
  [/[“”„‟]/g, '"'],
  [/ſ/g, 's'],
  [/ẛ/g, 'ṡ'],
  [/[\u00ad\u2010\u2011\u2e17\u2e40¬]/g, '-'],
  // Transcriptions of Fraktur and Kurrent write the double hyphen as an equals sign.
  [/(?<=[\p{L}\p{M}])=/gu, '-'],
];

/** Replaces curly quotation marks, long s and the various hyphens by their ASCII forms. */
const normalizeConventions = (text: string): string =>
  CONVENTIONS.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text).normalize();

export const normalizePairConventions = ({ truth, words }: LinePair): LinePair => ({
  truth: normalizeConventions(truth),
  words: words.map((word) => ({ ...word, text: normalizeConventions(word.text) })),
});
