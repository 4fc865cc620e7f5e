// Estimates from reviewed words how much better or worse a document is read than its confidences predict.
//
// The model is one shift of all confidence logits. Conditioning on the confidence makes the order of review irrelevant,
// so reviewing doubtful words first does not bias it.
import { clamp, sigmoid, sumByKey } from '../../util/numbers.ts';

/** Counts for the machine words in one range of confidence. */
export interface ReviewBin {
  /** Reviewed, and as the machine read them. */
  correct: number;
  /** Reviewed, and changed. */
  wrong: number;
  unreviewed: number;
  /** Over all of these words. */
  confidenceSum: number;
}

export interface ReviewedPrediction {
  confidence: number;
  outcome: 'correct' | 'wrong' | 'unreviewed';
}

/** Upper bounds. The ranges are narrower near 1, where most words are. */
const BIN_BOUNDS = [0.15, 0.3, 0.5, 0.65, 0.8, 0.9, 0.96, 0.99, Infinity];
/** The standard deviation, in logits, of the Gaussian prior on a document's shift. */
const PRIOR_DEVIATION = 0.6;
/** The weight of one reviewed word. It is below 1 because the errors of one line or page are correlated. */
const EVIDENCE_WEIGHT = 0.5;
/** With a smaller fraction of the expected confirmations, the reviewer is taken to record errors only. */
const MIN_CONFIRMATION_FRACTION = 0.2;
const MAX_SHIFT = 5;

const createEmptyBins = (): ReviewBin[] =>
  BIN_BOUNDS.map(() => ({ correct: 0, wrong: 0, unreviewed: 0, confidenceSum: 0 }));

export function countReviewBins(predictions: ReviewedPrediction[]): ReviewBin[] {
  const bins = createEmptyBins();
  for (const { confidence, outcome } of predictions) {
    const bin = bins[BIN_BOUNDS.findIndex((bound) => confidence < bound)];
    bin[outcome]++;
    bin.confidenceSum += confidence;
  }
  return bins;
}

/** The probability that a word with `confidence` is wrong, in a document with `shift`. */
export function getShiftedErrorProbability(confidence: number, shift: number): number {
  const bounded = clamp(confidence, 0.001, 0.999);
  return sigmoid(-Math.log(bounded / (1 - bounded)) - shift);
}

/** Returns the maximum a posteriori shift for the bins of a document's pages. It is positive if errors are fewer. */
export function fitConfidenceShift(pages: ReviewBin[][]): number {
  const bins = BIN_BOUNDS.map((_, index) =>
    sumByKey(
      pages.map((page) => page[index]),
      ['correct', 'wrong', 'unreviewed', 'confidenceSum'],
    ),
  ).filter((bin) => bin.correct + bin.wrong > 0);
  if (bins.length === 0) return 0;
  // The derivative of the log posterior decreases with the shift, so bisection finds its root.
  let low = -MAX_SHIFT;
  let high = MAX_SHIFT;
  while (high - low > 1e-4) {
    const shift = (low + high) / 2;
    const likelihoodGradient = computeErrorSurplus(bins, shift);
    if (EVIDENCE_WEIGHT * likelihoodGradient > shift / PRIOR_DEVIATION ** 2) low = shift;
    else high = shift;
  }
  return (low + high) / 2;
}

const getMeanConfidence = ({ correct, wrong, unreviewed, confidenceSum }: ReviewBin): number =>
  confidenceSum / (correct + wrong + unreviewed);

const hasConfirmations = (bin: ReviewBin): boolean =>
  bin.correct >= MIN_CONFIRMATION_FRACTION * getMeanConfidence(bin) * (bin.correct + bin.wrong);

/** The expected minus the observed number of wrong words, which is the derivative of the log-likelihood. */
function computeErrorSurplus(bins: ReviewBin[], shift: number): number {
  let surplus = 0;
  // A proofreader who skips correct words selects by outcome. That only bounds the number of errors on those pages.
  const censored = { expected: 0, min: 0, max: 0 };
  for (const bin of bins) {
    const { correct, wrong, unreviewed } = bin;
    const errorProbability = getShiftedErrorProbability(getMeanConfidence(bin), shift);
    if (hasConfirmations(bin)) surplus += errorProbability * (correct + wrong) - wrong;
    else {
      censored.expected += errorProbability * (correct + wrong + unreviewed);
      censored.min += wrong;
      censored.max += wrong + unreviewed;
    }
  }
  return surplus + censored.expected - clamp(censored.expected, censored.min, censored.max);
}
