// Adds a document's text to a model's language models and lexicons.
import { brotliCompressSync, constants } from 'node:zlib';
import { findModelLanguage, type LanguageCode } from '../domain/languages.ts';
import { formatLexicon, getLanguageFiles } from '../models/language-files.ts';
import type { ModelFiles } from '../models/model-files.ts';
import type { Alphabet } from '../recognition/ctc/alphabet.ts';
import { assignLanguages } from '../recognition/language/language-assignment.ts';
import type { LanguageData, LanguageResources } from '../recognition/language/language-data.ts';
import { NgramModel } from '../recognition/language/ngram-model.ts';
import { reorderBidi } from '../text/direction.ts';
import { splitWords, toLexiconKey } from '../text/normalise.ts';
import { addNgramCounts } from './ngram-counts.ts';
import { encodeLine, type TrainingLine } from './training-line.ts';

/** The document count that the lexicon gives to a word of the training text. */
const TRAINING_WORD_DOCUMENT_COUNT = 3;

const compress = (content: Uint8Array | string): Uint8Array =>
  brotliCompressSync(content, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });

/**
 * Adapts the general resources, and those of each language that is detected in `lines`. Returns the adapted data for
 * use in memory, and the files that changed. `alphabet` may extend the base model's.
 */
export async function adaptLanguageData(
  baseFiles: ModelFiles,
  base: LanguageData,
  alphabet: Alphabet,
  lines: TrainingLine[],
): Promise<{ languageData: LanguageData; files: Record<string, Uint8Array> }> {
  const lineLabels = lines.map((line) => encodeLine(line, alphabet));
  const words = lines.flatMap(({ text }) => splitWords(reorderBidi(text).text).map(toLexiconKey));
  const files: Record<string, Uint8Array> = {};
  const adaptResources = async (resources: LanguageResources, code?: LanguageCode): Promise<LanguageResources> => {
    const [languageFile, lexiconFile] = getLanguageFiles(code);
    const trie = addNgramCounts(await baseFiles.read(languageFile), lineLabels);
    const lexicon = new Map(resources.lexicon);
    for (const word of words) lexicon.set(word, Math.max(TRAINING_WORD_DOCUMENT_COUNT, lexicon.get(word) ?? 0));
    files[languageFile] = compress(trie);
    files[lexiconFile] = compress(formatLexicon(lexicon));
    return { language: new NgramModel(trie, alphabet.classCount), lexicon };
  };

  const generalResources = await adaptResources(base);
  const { languageSet } = base;
  if (!languageSet) return { languageData: generalResources, files };
  const tags = assignLanguages(lines.map(({ text }) => languageSet.detector.scoreText(text)));
  const adapted = new Map<LanguageCode, LanguageResources>();
  for (const code of new Set(tags.flatMap((tag) => findModelLanguage(tag) ?? [])))
    adapted.set(code, await adaptResources(await languageSet.load(code), code));
  const load = async (code: LanguageCode): Promise<LanguageResources> => adapted.get(code) ?? languageSet.load(code);
  return { languageData: { ...generalResources, languageSet: { ...languageSet, load } }, files };
}
