// The confidence features that come from the language model and the lexicon.
import { toLexiconKey } from '../../text/normalise.ts';
import { mean, sum } from '../../util/numbers.ts';
import type { ScoredLine, WordAlternatives } from '../decoding/alternatives.ts';
import type { DecodingContext } from '../language/decoding-context.ts';

/**
 * In a language without a model, an unlisted or improbable word is no evidence of an error. These means over words in
 * languages that have a model replace the measured values there, so that confidence depends on the image alone.
 */
const NEUTRAL_WORD_FEATURES = { surprise: 1.85, greatestSurprise: 2, context: 3.15, known: 0.8, documents: 2.5 };
/** The same for the mean of log(1 + document count) over a word's alternatives. */
const NEUTRAL_ALTERNATIVE_FREQUENCY = 0.5;
/** The same for a line's statistics, per label. */
const NEUTRAL_LOG_PROBABILITY = -1.85;
const NEUTRAL_KNOWN_RATIO = 0.58;

export interface LanguageStatistics {
  lmLogProbability: number;
  /** The number of labels in words that the lexicon lists. */
  knownLabelCount: number;
  languageScore: number;
}

export function computeLanguageStatistics({ labels, words }: ScoredLine, context: DecodingContext): LanguageStatistics {
  const { language, lexicon, languageScore } = context;
  if (!context.hasLanguageModel) {
    return {
      lmLogProbability: NEUTRAL_LOG_PROBABILITY * labels.length,
      knownLabelCount: NEUTRAL_KNOWN_RATIO * labels.length,
      languageScore,
    };
  }
  const knownWords = words.filter(({ current }) => lexicon.has(toLexiconKey(current.value)));
  return {
    lmLogProbability: language.scoreLabels(language.startState, labels),
    knownLabelCount: sum(knownWords.map(({ word }) => word.to - word.from)),
    languageScore,
  };
}

export function computeLanguageFeatures(
  word: WordAlternatives,
  lineLabels: number[],
  context: DecodingContext,
): Record<string, number> {
  const { current, alternatives } = word;
  const { language, lexicon, hasLanguageModel } = context;
  const getLogFrequency = (text: string): number =>
    hasLanguageModel ? Math.log1p(lexicon.get(toLexiconKey(text)) ?? 0) : NEUTRAL_ALTERNATIVE_FREQUENCY;
  return {
    ...(hasLanguageModel ? computeLanguageModelFeatures(word, lineLabels, context) : NEUTRAL_WORD_FEATURES),
    knownRivals: sum(
      alternatives.map((other) => (other === current ? 0 : Math.sqrt(other.share) * getLogFrequency(other.value))),
    ),
    rarestLetter: Math.max(...current.labels.map((label) => -language.getLogProbability(0, label))),
    hasLanguageModel: Number(hasLanguageModel),
  };
}

function computeLanguageModelFeatures(
  { current, word, slot, state: slotState }: WordAlternatives,
  lineLabels: number[],
  { language, lexicon }: DecodingContext,
): typeof NEUTRAL_WORD_FEATURES {
  const surprisals: number[] = [];
  let state = language.advanceState(slotState, lineLabels.slice(slot.from, word.from));
  for (const label of lineLabels.slice(word.from, slot.to)) {
    surprisals.push(-language.getLogProbability(state, label));
    state = language.nextState;
  }
  const documentCount = lexicon.get(toLexiconKey(current.value)) ?? 0;
  return {
    surprise: mean(surprisals),
    greatestSurprise: Math.max(...surprisals) / 2,
    context: language.getContextLength(state) / 2,
    known: Number(documentCount > 0),
    documents: Math.log1p(documentCount),
  };
}
