// The language models, lexicons and language detector of a native model.
import { LRUCache } from 'lru-cache';
import { LANGUAGE_CODES, type LanguageCode } from '../domain/languages.ts';
import type { Alphabet } from '../recognition/ctc/alphabet.ts';
import type { LanguageData, LanguageResources } from '../recognition/language/language-data.ts';
import { LanguageDetector } from '../recognition/language/language-detector.ts';
import { NgramModel } from '../recognition/language/ngram-model.ts';
import { type ModelFiles, parseModelFile } from './model-files.ts';

/** A loaded language takes 10 to 30 MB. */
const MAX_LOADED_LANGUAGES = 4;

/** The files of the language with `code`, or without it, of the general resources. */
export function getLanguageFiles(code?: LanguageCode): [languageModel: string, lexicon: string] {
  const suffix = code ? `-${code}` : '';
  return [`language${suffix}.br`, `lexicon${suffix}.br`];
}

export const LANGUAGE_FILES = getLanguageFiles();
export const LANGUAGE_DETECTOR_FILE = 'language-detector.br';
/** A model has all of these, or, like those from release 1.0.0, none. */
export const LANGUAGE_SET_FILES = [LANGUAGE_DETECTOR_FILE, ...LANGUAGE_CODES.flatMap((code) => getLanguageFiles(code))];

/** Loads the general resources and the detector. Each language is loaded when a page first needs it. */
export async function loadLanguageData(files: ModelFiles, alphabet: Alphabet): Promise<LanguageData> {
  const generalResources = await loadLanguageResources(files, alphabet);
  if (!files.has(LANGUAGE_DETECTOR_FILE)) return generalResources;
  const detector = await parseModelFile(
    files,
    LANGUAGE_DETECTOR_FILE,
    'a language detector',
    (bytes) => new LanguageDetector(bytes),
  );
  const cache = new LRUCache<LanguageCode, LanguageResources>({ max: MAX_LOADED_LANGUAGES });
  const load = async (code: LanguageCode): Promise<LanguageResources> => {
    const resources = cache.get(code) ?? (await loadLanguageResources(files, alphabet, code));
    cache.set(code, resources);
    return resources;
  };
  return { ...generalResources, languageSet: { detector, load } };
}

async function loadLanguageResources(
  files: ModelFiles,
  alphabet: Alphabet,
  code?: LanguageCode,
): Promise<LanguageResources> {
  const [languageFile, lexiconFile] = getLanguageFiles(code);
  const [language, lexicon] = await Promise.all([
    parseModelFile(files, languageFile, 'a language model', (bytes) => new NgramModel(bytes, alphabet.classCount)),
    parseModelFile(files, lexiconFile, 'a list of words', parseLexicon),
  ]);
  return { language, lexicon };
}

/** Row n of the file lists the words that occur in n documents. */
function parseLexicon(bytes: Uint8Array): Map<string, number> {
  const lexicon = new Map<string, number>();
  for (const [rowIndex, row] of new TextDecoder().decode(bytes).split('\n').entries()) {
    for (const word of row.split(' ')) lexicon.set(word, rowIndex + 1);
  }
  return lexicon;
}

export function formatLexicon(lexicon: Map<string, number>): string {
  const rows: string[][] = [];
  for (const [word, documentCount] of lexicon) {
    while (rows.length < documentCount) rows.push([]);
    rows[documentCount - 1].push(word);
  }
  return rows.map((row) => row.join(' ')).join('\n');
}
