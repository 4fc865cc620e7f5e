/** The languages that have a bundled language model and lexicon, as BCP 47 tags. */
export const LANGUAGE_CODES = ['la', 'fr', 'en', 'enm', 'ang', 'de', 'it', 'es', 'nl', 'ca'] as const;
export type LanguageCode = (typeof LANGUAGE_CODES)[number];

/** The BCP 47 tag for an undetermined language. */
export const UNDETERMINED_LANGUAGE = 'und';

/** Older stages and close relatives that are read with another language's model. */
const SHARED_MODELS: Record<string, LanguageCode> = {
  fro: 'fr',
  frm: 'fr',
  xno: 'fr',
  pro: 'fr',
  gmh: 'de',
  dum: 'nl',
  osp: 'es',
  vec: 'it',
  sco: 'enm',
};

/** Returns the canonical form of a BCP 47 tag (`GER` gives `de`), or undefined if it is malformed. */
export function canonicalizeLanguageTag(tag: string): string | undefined {
  // BCP 47 reserves primary subtags of 4 to 8 letters, so a name such as "german" would pass `Intl`.
  if (!/^[a-z]{2,3}(-|$)/i.test(tag)) return undefined;
  try {
    return Intl.getCanonicalLocales(tag)[0];
  } catch {
    return undefined;
  }
}

/** Returns the language whose model reads text with the canonical `tag`, if there is one. */
export function findModelLanguage(tag: string): LanguageCode | undefined {
  const [primarySubtag] = tag.split('-');
  return LANGUAGE_CODES.find((code) => code === primarySubtag) ?? SHARED_MODELS[primarySubtag];
}
