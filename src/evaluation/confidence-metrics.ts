import { mean, round, sum } from '../util/numbers.ts';

export interface LabeledWord {
  confidence: number;
  /** Whether the word equals the ground truth. */
  isCorrect: boolean;
}

/** How well confidence separates correct words from wrong ones, and how well it is calibrated. */
export interface ConfidenceMetrics {
  /** The probability that a correct word has a higher confidence than a wrong one; null unless there are both. */
  auroc: number | null;
  /** The expected calibration error, over ten bins of equal width. */
  calibrationError: number;
  /** The fraction of correct words that are flagged at the threshold that flags 90% of the wrong ones. */
  alarmsAt90: number | null;
  reliability: { confidence: number; accuracy: number; words: number }[];
  /** The fraction of wrong words `found` after a fraction of all words is `checked`, least confident first. */
  review: { checked: number; found: number }[];
}

const BIN_COUNT = 10;
const TARGET_RECALL = 0.9;
/** The minimum step between points of the review curve. */
const REVIEW_STEP = 0.01;

export function computeConfidenceMetrics(words: LabeledWord[]): ConfidenceMetrics {
  const correctCount = words.filter((word) => word.isCorrect).length;
  const wrongCount = words.length - correctCount;
  const review = [{ checked: 0, found: 0 }];
  let concordantPairs = 0;
  let wrongBelow = 0;
  let correctBelow = 0;
  let falseAlarms = 0;
  // Words of equal confidence are counted together, so that ties favour neither class.
  const sortedWords = words.toSorted((a, b) => a.confidence - b.confidence);
  for (const tiedWords of Map.groupBy(sortedWords, (word) => word.confidence).values()) {
    const tiedCorrect = tiedWords.filter((word) => word.isCorrect).length;
    const tiedWrong = tiedWords.length - tiedCorrect;
    concordantPairs += tiedCorrect * (wrongBelow + tiedWrong / 2);
    correctBelow += tiedCorrect;
    if (wrongBelow < TARGET_RECALL * wrongCount) falseAlarms = correctBelow;
    wrongBelow += tiedWrong;
    const checked = (wrongBelow + correctBelow) / words.length;
    if (checked === 1 || checked - review[review.length - 1].checked >= REVIEW_STEP)
      review.push({ checked: round(checked, 4), found: round(wrongCount ? wrongBelow / wrongCount : 1, 4) });
  }
  const reliability = computeReliabilityBins(words);
  const weightedError = sum(reliability.map((bin) => bin.words * Math.abs(bin.confidence - bin.accuracy)));
  const hasBothClasses = wrongCount > 0 && correctCount > 0;
  return {
    auroc: hasBothClasses ? round(concordantPairs / (wrongCount * correctCount), 4) : null,
    calibrationError: round(weightedError / (words.length || 1), 4),
    alarmsAt90: hasBothClasses ? round(falseAlarms / correctCount, 4) : null,
    reliability,
    review,
  };
}

function computeReliabilityBins(words: LabeledWord[]): ConfidenceMetrics['reliability'] {
  const bins = Map.groupBy(words, (word) => Math.min(BIN_COUNT - 1, Math.floor(BIN_COUNT * word.confidence)));
  return [...bins]
    .sort(([a], [b]) => a - b)
    .map(([, bin]) => ({
      confidence: round(mean(bin.map((word) => word.confidence)), 4),
      accuracy: round(mean(bin.map((word) => Number(word.isCorrect))), 4),
      words: bin.length,
    }));
}
