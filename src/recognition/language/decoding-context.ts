import { findModelLanguage, UNDETERMINED_LANGUAGE } from '../../domain/languages.ts';
import { sum } from '../../util/numbers.ts';
import { assignLanguages, isLanguageEvident } from './language-assignment.ts';
import type { LanguageData, LanguageResources } from './language-data.ts';
import type { PriorSource } from './prior.ts';

/** The general language model is down-weighted, because the text may be in a language that it has never seen. */
const GENERAL_STRENGTH = 0.6;
/**
 * Below this sharpness, text that fits no language is more probably misread, as another script is, than in another
 * language. The general model's scores then count as evidence, so that its confidence stays low.
 */
const MIN_LEGIBLE_SHARPNESS = -0.3;

/** The language resources with which one line is decoded. */
export interface DecodingContext extends PriorSource, LanguageResources {
  /** The BCP 47 tag to publish, if the language was requested, or was clearly detected and has a model. */
  languageTag?: string;
  /** False if no model fits the line, so that its language model score and the lexicon are no evidence of errors. */
  hasLanguageModel: boolean;
  /** The detector's log-likelihood ratio for the language whose model is used, in nats; otherwise 0. */
  languageScore: number;
}

/** A line as decoded without a language model, which would bias the detection. */
export interface DraftLine {
  text: string;
  /** See `computeSharpness`. */
  sharpness: number;
}

/** The context that needs no detection: the general resources, or the only ones. */
export function getDefaultContext(source: PriorSource & LanguageData): DecodingContext {
  const { alphabet, language, lexicon, languageStrength, languageSet } = source;
  return {
    alphabet,
    language,
    lexicon,
    languageStrength: languageSet ? GENERAL_STRENGTH * languageStrength : languageStrength,
    hasLanguageModel: !languageSet,
    languageScore: 0,
  };
}

/**
 * Detects the language of each line of a page, and loads its resources.
 *
 * @param requestedTag A canonical BCP 47 tag that overrides the detection.
 */
export async function loadDecodingContexts(
  source: PriorSource & LanguageData,
  drafts: DraftLine[],
  requestedTag?: string,
): Promise<DecodingContext[]> {
  const { alphabet, languageSet, languageStrength } = source;
  const defaultContext = {
    ...getDefaultContext(source),
    languageTag: requestedTag === UNDETERMINED_LANGUAGE ? undefined : requestedTag,
  };
  if (!languageSet) return drafts.map(() => defaultContext);
  const scores = drafts.map(({ text }) => languageSet.detector.scoreText(text));
  const sharpness =
    sum(drafts.map((draft) => draft.sharpness * draft.text.length)) / (sum(drafts.map(({ text }) => text.length)) || 1);
  const tags = requestedTag ? drafts.map(() => requestedTag) : assignLanguages(scores, sharpness);
  const fallbackContext = { ...defaultContext, hasLanguageModel: sharpness < MIN_LEGIBLE_SHARPNESS };
  const contexts = drafts.map((): DecodingContext => fallbackContext);
  for (const [tag, indices] of Map.groupBy(tags.keys(), (index) => tags[index])) {
    const code = findModelLanguage(tag);
    if (!code) continue;
    const resources = await languageSet.load(code);
    const isPublished =
      requestedTag ||
      isLanguageEvident(
        indices.map((index) => scores[index]),
        code,
      );
    for (const index of indices) {
      const languageScore = scores[index].byLanguage[code] ?? 0;
      contexts[index] = {
        ...resources,
        alphabet,
        languageStrength,
        languageTag: isPublished ? tag : undefined,
        hasLanguageModel: true,
        languageScore,
      };
    }
  }
  return contexts;
}
