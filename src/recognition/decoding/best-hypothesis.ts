import { maxBy } from '../../util/numbers.ts';
import { runBeamSearch } from '../ctc/beam-search.ts';
import type { DecodingContext } from '../language/decoding-context.ts';
import { LanguagePrior } from '../language/prior.ts';
import { type CropFrames, scoreLabelsOnCrops } from './crop-scores.ts';

const MAX_RUN_CANDIDATES = 8;

export function deduplicateLabels(sequences: number[][]): number[][] {
  return [...new Map(sequences.map((labels) => [String.fromCharCode(...labels), labels])).values()];
}

/** Rescores the runs and the first crop's best beam on every crop, and returns the best of them. */
export function selectBestHypothesis(runs: number[][], crops: CropFrames[], context: DecodingContext): number[] {
  const { language, alphabet } = context;
  const prior = new LanguagePrior(context);
  const options = { width: 8, pruneRatio: 1e3, prior, state: language.startState };
  const beams = runBeamSearch(crops[0], options, 1);
  const candidates = deduplicateLabels([
    ...runs.slice(0, MAX_RUN_CANDIDATES),
    ...beams.map((labels) => alphabet.trimSpaces(labels)),
  ]);
  return maxBy(candidates, (labels) => scoreLabelsOnCrops(crops, labels) + prior.scoreLine(labels));
}
