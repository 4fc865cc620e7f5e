// Compares the machine's predictions on a page with what its reviewers decided.
import { countReviewBins, type ReviewBin, type ReviewedPrediction } from '../recognition/confidence/review-shift.ts';
import { round } from '../util/numbers.ts';
import { computeReviewState, isReviewed, type Line } from './page-elements.ts';

/** Returns undefined if no prediction of the page's current reading has been reviewed. */
export function collectReviewEvidence(lines: Line[]): ReviewBin[] | undefined {
  const states = lines.map((line) => computeReviewState([line]));
  const retypesOnlyWrongLines = states.includes('unreviewed') && !states.includes('confirmed');
  const predictions = lines.flatMap((line) => {
    const linePredictions = listPredictions(line);
    const wrongPredictions = linePredictions.filter(({ outcome }) => outcome === 'wrong');
    // Such a line was selected for having an error. Discarding single errors removes that bias (Li and Mantel, 1968).
    const isSelectedByError = retypesOnlyWrongLines && line.isManual && wrongPredictions.length === 1;
    return isSelectedByError ? linePredictions.filter(({ outcome }) => outcome !== 'wrong') : linePredictions;
  });
  if (predictions.every(({ outcome }) => outcome === 'unreviewed')) return undefined;
  return countReviewBins(predictions).map((bin) => ({ ...bin, confidenceSum: round(bin.confidenceSum, 3) }));
}

/** One entry for each machine word, also if an edit has split it. Illegible words have no known outcome. */
function listPredictions(line: Line): ReviewedPrediction[] {
  const legibleWords = line.words.filter((word) => word.review !== 'illegible');
  const groups = Map.groupBy(legibleWords, ({ machine }) => `${machine?.line} ${machine?.word}`);
  return [...groups.values()].flatMap((words): ReviewedPrediction | [] => {
    const prediction = words[0].machine?.prediction;
    if (!prediction) return [];
    const { text, confidence } = prediction;
    if (!words.some(isReviewed)) return { confidence, outcome: 'unreviewed' };
    return { confidence, outcome: words.some((word) => word.text === text) ? 'correct' : 'wrong' };
  });
}
