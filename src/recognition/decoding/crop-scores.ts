// Combines the scores that a line's crops give to one text.
import { mean } from '../../util/numbers.ts';
import { computeLogLikelihood } from '../ctc/forced-alignment.ts';
import type { Frames } from '../ctc/frames.ts';

/** The output of one network for one crop of a line. */
export interface CropFrames extends Frames {
  /** True if it comes from the model's large network. */
  isLarge?: boolean;
}

/** The large network's part of a combined score, whatever the number of crops that each network has read. */
const LARGE_NETWORK_WEIGHT = 0.6;

/** The mean of `scores`, which has one value for each of `crops`, over the crops of one network. */
export const averageNetworkScores = (crops: CropFrames[], scores: number[], isLarge: boolean): number =>
  mean(scores.filter((_, index) => Boolean(crops[index].isLarge) === isLarge));

/** A model with a large network reads its first crop with it. */
export const hasLargeNetwork = (crops: CropFrames[]): boolean => crops[0].isLarge === true;

/** The weighted mean of `scores`, which has one value for each of `crops`. */
export function averageCropScores(crops: CropFrames[], scores: number[]): number {
  if (!hasLargeNetwork(crops)) return mean(scores);
  const largeScore = averageNetworkScores(crops, scores, true);
  return LARGE_NETWORK_WEIGHT * largeScore + (1 - LARGE_NETWORK_WEIGHT) * averageNetworkScores(crops, scores, false);
}

/** The weighted mean log-likelihood of a whole line's `labels`. */
export const scoreLabelsOnCrops = (crops: CropFrames[], labels: number[]): number =>
  averageCropScores(
    crops,
    crops.map((frames) => computeLogLikelihood(frames, labels)),
  );
