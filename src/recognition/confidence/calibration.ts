import type { ConfidenceCalibration } from '../../domain/ensemble.ts';
import { Fault } from '../../domain/errors.ts';
import { sigmoid, sum } from '../../util/numbers.ts';
import { type ConfidenceFeatures, toLogit } from './features.ts';

/** The weighted sum of `values`, plus the bias that ends `weights`. */
export function computeWeightedSum(weights: ArrayLike<number>, values: ArrayLike<number>): number {
  let total = weights[values.length];
  for (let i = 0; i < values.length; i++) total += weights[i] * values[i];
  return total;
}

/** The calibrated probability that a word with these features is exactly right. */
export function predictConfidence(
  features: ConfidenceFeatures,
  { signals: featureNames, hidden, output }: ConfidenceCalibration,
): number {
  const inputs = featureNames.map((name) => features[name]);
  const probability = sigmoid(
    computeWeightedSum(output, [...inputs, ...hidden.map((weights) => Math.tanh(computeWeightedSum(weights, inputs)))]),
  );
  if (Number.isNaN(probability))
    throw new Fault(
      'input',
      `The model's calibration.json does not fit this version of Dubia: ${describeMismatch(featureNames, features)}. Fit it again.`,
    );
  return probability;
}

function describeMismatch(featureNames: string[], features: ConfidenceFeatures): string {
  const unknownNames = featureNames.filter((name) => !(name in features));
  return unknownNames.length > 0
    ? `it uses the unknown signals ${unknownNames.join(', ')}`
    : 'a weight is missing or is not a number';
}

/** One reader's assessment of a word. */
export interface ReaderWordScore {
  features: ConfidenceFeatures;
  weight: number;
  /** Undefined if the reader's alphabet cannot represent the word. */
  probability?: number;
}

/** The subset of each reader's features that can be fitted on a few pages without overfitting. */
const ENSEMBLE_FEATURE_NAMES = ['agreement', 'share', 'meanFit', 'known', 'length'];

/** The weighted mean of the readers' probabilities, in logit space. */
function poolProbabilities(scores: ReaderWordScore[]): number {
  const usableScores = scores.filter((score) => score.probability !== undefined);
  if (usableScores.length === 0) return 0;
  if (usableScores.length === 1) return usableScores[0].probability as number;
  // The square root keeps the influence of a reader whose weight is too low to affect the selected text.
  const weights = usableScores.map(({ weight }) => Math.sqrt(weight));
  return sigmoid(
    sum(usableScores.map(({ probability }, i) => weights[i] * toLogit(probability as number))) / sum(weights),
  );
}

export function buildEnsembleFeatures(scores: ReaderWordScore[]): ConfidenceFeatures {
  const readerFeatures = scores.flatMap(({ features, probability }, reader) => [
    [`${reader}.chance`, probability === undefined ? 0 : toLogit(probability)],
    ...ENSEMBLE_FEATURE_NAMES.map((name) => [`${reader}.${name}`, features[name]]),
  ]);
  return { pooled: toLogit(poolProbabilities(scores)), ...Object.fromEntries(readerFeatures) };
}

export const predictEnsembleConfidence = (scores: ReaderWordScore[], calibration?: ConfidenceCalibration): number =>
  calibration ? predictConfidence(buildEnsembleFeatures(scores), calibration) : poolProbabilities(scores);
