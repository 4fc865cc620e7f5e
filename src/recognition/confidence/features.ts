// The inputs of the confidence network. Feature names are stored in calibration files, and must not change.
import { clamp, mean, sigmoid, sum, sumByKey } from '../../util/numbers.ts';
import type { Alternative, ScoredLine, WordAlternatives } from '../decoding/alternatives.ts';
import { averageNetworkScores, type CropFrames, hasLargeNetwork } from '../decoding/crop-scores.ts';
import type { DecodingContext } from '../language/decoding-context.ts';
import { computeLanguageFeatures, computeLanguageStatistics, type LanguageStatistics } from './language-features.ts';

/** Named predictors of whether a word is right. Each is scaled to a range of a few units. */
export type ConfidenceFeatures = Record<string, number>;

export const toLogit = (probability: number): number =>
  clamp(Math.log(probability / (1 - Math.min(probability, 1))), -6, 9);
/** log(−log p), clamped, so that 0.999 differs from 0.99 as much as 0.99 does from 0.9. */
const toLogLoss = (logProbability: number): number => Math.log(1e-3 + clamp(-logProbability, 0, 30));

/** The recogniser's own probability for a word, recovered from the feature `meanFit`. */
const getRecogniserProbability = ({ meanFit }: ConfidenceFeatures): number =>
  Math.min(1, Math.exp(1e-3 - Math.exp(meanFit)));

/** Combines the recogniser's probability, which is too low, with the share among alternatives, which is too high. */
export const getUncalibratedProbability = (features: ConfidenceFeatures): number =>
  sigmoid(features.softShare) * getRecogniserProbability(features) ** 0.25;

/** Smoothed towards 0, because runs that all agree are often wrong together. */
export const computeAgreementFeature = (agreementCount: number, runCount: number): number =>
  toLogit((agreementCount + 0.3) / (runCount + 1.5));

/** The features of each word that do not depend on the rest of the page. */
export function computeWordFeatures(line: ScoredLine, context: DecodingContext): ConfidenceFeatures[] {
  const { words } = line;
  return words.map((word, i) =>
    Object.assign(
      computePosteriorFeatures(word),
      hasLargeNetwork(line.crops) ? computeNetworkFeatures(word, line.crops) : {},
      computeAmbiguityFeatures(word, context.alphabet.spaceLabel),
      computeLanguageFeatures(word, line.labels, context),
      computeSpellingFeatures(word.current.value),
      { widestGap: computeWidestGap(word, line), first: Number(i === 0), last: Number(i === words.length - 1) },
    ),
  );
}

/** The features that all words of a line share. They include the page's, because difficulty is a property of the hand. */
export function computeLineFeatures(
  detection: { strength: number; aside: number },
  line: TextStatistics,
  page: TextStatistics,
): ConfidenceFeatures {
  const getMeanPerLabel = (statistics: TextStatistics, key: keyof TextStatistics): number =>
    statistics[key] / (statistics.labelCount || 1);
  return {
    lineWords: Math.log(line.wordCount),
    lineStrength: toLogit(detection.strength),
    lineAside: detection.aside,
    lineSharpness: toLogLoss(getMeanPerLabel(line, 'sharpness')),
    lineFluency: getMeanPerLabel(line, 'lmLogProbability'),
    lineKnown: getMeanPerLabel(line, 'knownLabelCount'),
    lineLanguageFit: getMeanPerLabel(line, 'languageScore'),
    pageSharpness: toLogLoss(getMeanPerLabel(page, 'sharpness')),
    pageShare: toLogit(page.share / page.wordCount),
    pageFluency: getMeanPerLabel(page, 'lmLogProbability'),
    pageKnown: getMeanPerLabel(page, 'knownLabelCount'),
    pageLanguageFit: getMeanPerLabel(page, 'languageScore'),
  };
}

/** Totals over the labels or words of a line, which can be summed over a page. */
export interface TextStatistics extends LanguageStatistics {
  labelCount: number;
  wordCount: number;
  sharpness: number;
  share: number;
}

export function computeTextStatistics(line: ScoredLine, sharpness: number, context: DecodingContext): TextStatistics {
  const { labels, words } = line;
  return {
    labelCount: labels.length,
    wordCount: words.length,
    sharpness: sharpness * labels.length,
    share: sum(words.map((word) => word.current.share)),
    ...computeLanguageStatistics(line, context),
  };
}

export const sumTextStatistics = (lines: TextStatistics[]): TextStatistics =>
  sumByKey(lines, [
    'labelCount',
    'wordCount',
    'sharpness',
    'share',
    'lmLogProbability',
    'knownLabelCount',
    'languageScore',
  ]);

/** The probability of the current word among its alternatives, if `getScore` gives their log-probabilities. */
function computeWordPosterior(word: WordAlternatives, getScore: (alternative: Alternative) => number): number {
  const currentScore = getScore(word.current);
  return 1 / sum(word.alternatives.map((alternative) => Math.exp(getScore(alternative) - currentScore)));
}

/** What each of two networks says of the word by itself. Errors that one network is sure of, the other often doubts. */
function computeNetworkFeatures(word: WordAlternatives, crops: CropFrames[]): ConfidenceFeatures {
  const computeShare = (isLarge: boolean): number =>
    toLogit(
      computeWordPosterior(
        word,
        ({ score, imageScore, logLikelihoods }) =>
          score - imageScore + averageNetworkScores(crops, logLikelihoods, isLarge),
      ),
    );
  return {
    largeShare: computeShare(true),
    smallShare: computeShare(false),
    largeFit: toLogLoss(averageNetworkScores(crops, word.current.logLikelihoods, true)),
    smallFit: toLogLoss(averageNetworkScores(crops, word.current.logLikelihoods, false)),
  };
}

/** The word's posterior among its alternatives under several scores, and its likelihood over the crops. */
function computePosteriorFeatures(word: WordAlternatives): ConfidenceFeatures {
  const { current } = word;
  const computePosterior = (getScore: (alternative: Alternative) => number): number =>
    computeWordPosterior(word, getScore);
  const cropPosteriors = current.logLikelihoods.map((_, crop) =>
    computePosterior(({ score, imageScore, logLikelihoods }) => score - imageScore + logLikelihoods[crop]),
  );
  return {
    share: toLogit(current.share),
    softShare: toLogit(computePosterior(({ score }) => score / 2)),
    shareByImage: toLogit(computePosterior(({ imageScore }) => imageScore)),
    shareByLanguage: toLogit(
      computePosterior(({ score, lmLogProbability, labels }) => score + 0.5 * lmLogProbability + 1.1 * labels.length),
    ),
    meanCropShare: toLogit(mean(cropPosteriors)),
    leastCropShare: toLogit(Math.min(...cropPosteriors)),
    meanFit: toLogLoss(current.imageScore),
    bestFit: toLogLoss(Math.max(...current.logLikelihoods)),
    leastFit: toLogLoss(Math.min(...current.logLikelihoods)),
    fewCrops: 1 / current.logLikelihoods.length,
  };
}

function computeSpellingFeatures(text: string): ConfidenceFeatures {
  const decomposed = text.normalize('NFD');
  return {
    length: Math.log(decomposed.length || 1),
    marked: Number(/\p{M}/u.test(decomposed)),
    capital: Number(/\p{Lu}/u.test(decomposed)),
    punctuated: Number(/\p{P}/u.test(decomposed)),
    unlettered: Number(!/\p{L}/u.test(decomposed)),
  };
}

/** How the alternatives differ from the word. Transcribers disagree on case and spacing far more than on letters. */
function computeAmbiguityFeatures({ current, alternatives }: WordAlternatives, spaceLabel: number): ConfidenceFeatures {
  const sumWeights = (isIncluded: (alternative: Alternative) => boolean): number =>
    sum(alternatives.map((other) => (other !== current && isIncluded(other) ? Math.sqrt(other.share) : 0)));
  const totalWeight = Math.sqrt(current.share) + sumWeights(() => true);
  const getLogFraction = (isIncluded: (alternative: Alternative) => boolean): number =>
    Math.log(3e-3 + sumWeights(isIncluded) / totalWeight);
  const removeSpaces = ({ labels }: Alternative): string => labels.filter((label) => label !== spaceLabel).join();
  const toBaseLetters = ({ value }: Alternative): string =>
    value
      .normalize('NFD')
      .toLowerCase()
      .replace(/[\p{M}\p{P} ]/gu, '');
  const unspacedLabels = removeSpaces(current);
  const baseLetters = toBaseLetters(current);
  return {
    spaceDoubt: getLogFraction((other) => removeSpaces(other) === unspacedLabels),
    caseDoubt: getLogFraction((other) => other.value.toLowerCase() === current.value.toLowerCase()),
    letterDoubt: getLogFraction(
      (other) => removeSpaces(other) !== unspacedLabels && toBaseLetters(other) !== baseLetters,
    ),
  };
}

/** The log of the widest gap inside a word, relative to the line's character width. It may hide a space or a letter. */
function computeWidestGap({ word }: WordAlternatives, { spans: [spans] }: ScoredLine): number {
  const gaps = spans.slice(word.from + 1, word.to).map((span, i) => span.from - spans[word.from + i].to);
  return Math.log((Math.max(1, ...gaps) * spans.length) / Math.max(1, spans[spans.length - 1].to));
}
