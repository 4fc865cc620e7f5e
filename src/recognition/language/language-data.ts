import type { LanguageCode } from '../../domain/languages.ts';
import type { Alphabet } from '../ctc/alphabet.ts';
import type { LanguageDetector } from './language-detector.ts';
import type { LanguageModel } from './language-model.ts';
import { RemappedLanguageModel } from './remapped-model.ts';

/** The number of training documents that contain each word. */
export type Lexicon = Map<string, number>;

export interface LanguageResources {
  language: LanguageModel;
  lexicon: Lexicon;
}

/** The resources for each language, which are loaded when a page needs them. */
export interface LanguageSet {
  detector: LanguageDetector;
  load(code: LanguageCode): Promise<LanguageResources>;
}

/**
 * What a recogniser knows about language. With a `languageSet`, `language` and `lexicon` are the general resources for
 * text in none of its languages. A model from release 1.0.0 has no set, and uses them for all text.
 */
export interface LanguageData extends LanguageResources {
  languageSet?: LanguageSet;
}

/** Makes `source`'s language data usable by a recogniser that has another `alphabet`. */
export function remapLanguageData(source: LanguageData & { alphabet: Alphabet }, alphabet: Alphabet): LanguageData {
  const remap = ({ language, lexicon }: LanguageResources): LanguageResources => ({
    language: new RemappedLanguageModel(language, source.alphabet, alphabet),
    lexicon,
  });
  const { languageSet } = source;
  return {
    ...remap(source),
    languageSet: languageSet && { ...languageSet, load: async (code) => remap(await languageSet.load(code)) },
  };
}
