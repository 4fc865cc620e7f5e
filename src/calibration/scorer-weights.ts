// Fits the factors with which an ensemble weights its scorers when it selects the text of a line.
import { type ScoresByScorer, sumWeightedScores } from '../recognition/ensemble/selection.ts';
import { maxBy, sum } from '../util/numbers.ts';

/** One line's candidate texts, each with its scores and its character error count. */
export type LabeledCandidates = { scores: ScoresByScorer; errorCount: number }[];

const FACTORS = [1, 0.5, 2, 0.25, 4, 0];
/** A factor other than 1 must remove this fraction of the errors. A smaller gain is likely to be overfitting. */
const MIN_RELATIVE_GAIN = 0.01;

/** Two rounds of coordinate descent over `FACTORS`. */
export function fitScorerWeights(lines: LabeledCandidates[]): ScoresByScorer {
  const scoredLines = lines.filter((candidates) => candidates.length > 0);
  const countErrors = (weights: ScoresByScorer): number =>
    sum(
      scoredLines.map((candidates) => maxBy(candidates, ({ scores }) => sumWeightedScores(scores, weights)).errorCount),
    );
  const scorers = Object.keys(scoredLines[0]?.[0].scores ?? {});
  let weights: ScoresByScorer = {};
  for (const scorer of [...scorers, ...scorers]) {
    const trials = FACTORS.map((factor) => ({ ...weights, [scorer]: factor }));
    weights = maxBy(trials, (trial) => -countErrors(trial) * (trial[scorer] === 1 ? 1 - MIN_RELATIVE_GAIN : 1));
  }
  return weights;
}
