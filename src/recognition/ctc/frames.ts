import type { Random } from '../../util/random.ts';

/** The CTC blank. Character i of an alphabet is class i + 1. */
export const BLANK = 0;

/** Classes at or below this probability are omitted from the sparse representation. */
const MIN_SPARSE_PROBABILITY = 2e-4;

/** The probable classes of each frame, most probable first. Frame i is the range `starts[i]` to `starts[i + 1]`. */
export interface SparseFrames {
  length: number;
  starts: Int32Array;
  labels: Int32Array;
  labelProbabilities: Float32Array;
}

/** A recogniser's output for one crop. `probabilities` has the shape [length, classCount]. */
export interface Frames extends SparseFrames {
  classCount: number;
  probabilities: Float32Array;
}

let scratch = { labels: new Int32Array(0), labelProbabilities: new Float32Array(0) };

/** Inserts a label into the range `first` to `end`, keeping it in descending order of probability. */
function insertSorted(
  { labels, labelProbabilities }: typeof scratch,
  first: number,
  end: number,
  label: number,
  probability: number,
): void {
  let index = end;
  for (; index > first && labelProbabilities[index - 1] < probability; index--) {
    labelProbabilities[index] = labelProbabilities[index - 1];
    labels[index] = labels[index - 1];
  }
  labelProbabilities[index] = probability;
  labels[index] = label;
}

export function toFrames(probabilities: Float32Array, classCount: number): Frames {
  const length = probabilities.length / classCount;
  const capacity = probabilities.length;
  if (scratch.labels.length < capacity)
    scratch = { labels: new Int32Array(2 * capacity), labelProbabilities: new Float32Array(2 * capacity) };
  const starts = new Int32Array(length + 1);
  let count = 0;
  for (let frame = 0, row = 0; frame < length; frame++, row += classCount) {
    for (let label = 0; label < classCount; label++) {
      if (probabilities[row + label] > MIN_SPARSE_PROBABILITY)
        insertSorted(scratch, starts[frame], count++, label, probabilities[row + label]);
    }
    starts[frame + 1] = count;
  }
  return {
    length,
    starts,
    labels: scratch.labels.slice(0, count),
    labelProbabilities: scratch.labelProbabilities.slice(0, count),
    classCount,
    probabilities,
  };
}

export function sliceFrames(
  { starts, labels, labelProbabilities, classCount, probabilities }: Frames,
  from: number,
  to: number,
): Frames {
  const length = Math.max(0, to - from);
  return {
    length,
    starts: starts.subarray(from),
    labels,
    labelProbabilities,
    classCount,
    probabilities: probabilities.subarray(from * classCount),
  };
}

/** Samples a class for each frame, and collapses the path. At temperature 0 this is greedy decoding. */
export function sampleLabels(
  { length, starts, labels, labelProbabilities }: SparseFrames,
  temperature: number,
  random: Random,
): number[] {
  const sampledLabels: number[] = [];
  for (let frame = 0, previousLabel = BLANK; frame < length; frame++) {
    const first = starts[frame];
    let sampledLabel = first < starts[frame + 1] ? labels[first] : BLANK;
    for (let index = first + 1, total = 1; temperature > 0 && index < starts[frame + 1]; index++) {
      const weight = (labelProbabilities[index] / labelProbabilities[first]) ** (1 / temperature);
      total += weight;
      if (random() * total < weight) sampledLabel = labels[index];
    }
    if (sampledLabel !== BLANK && sampledLabel !== previousLabel) sampledLabels.push(sampledLabel);
    previousLabel = sampledLabel;
  }
  return sampledLabels;
}

/** Adds Gumbel noise to each log-probability, so that decoding the result samples at `temperature`. */
export function addGumbelNoise(
  { length, starts, labels, labelProbabilities }: SparseFrames,
  temperature: number,
  random: Random,
): SparseFrames {
  const noisy = { labels: new Int32Array(labels.length), labelProbabilities: new Float32Array(labels.length) };
  for (let frame = 0; frame < length; frame++) {
    for (let index = starts[frame]; index < starts[frame + 1]; index++) {
      insertSorted(
        noisy,
        starts[frame],
        index,
        labels[index],
        labelProbabilities[index] * Math.exp(-temperature * Math.log(1e-4 - Math.log(1 - random()))),
      );
    }
  }
  return { length, starts, ...noisy };
}

/** The log-probability of the best path, per non-blank frame. It is at most 0, which means certainty. */
export function computeSharpness({ length, starts, labelProbabilities, classCount, probabilities }: Frames): number {
  let total = 0;
  let nonBlankMass = 0;
  for (let frame = 0; frame < length; frame++) {
    total += Math.log(starts[frame] < starts[frame + 1] ? labelProbabilities[starts[frame]] : MIN_SPARSE_PROBABILITY);
    nonBlankMass += 1 - probabilities[frame * classCount + BLANK];
  }
  return total / (nonBlankMass + 1);
}

/** Converts logits or log-probabilities to probabilities, in place. */
export function applySoftmax(frame: Float32Array): void {
  const maxLogit = frame.reduce((a, b) => Math.max(a, b));
  let total = 0;
  for (let i = 0; i < frame.length; i++) {
    frame[i] = Math.exp(frame[i] - maxLogit);
    total += frame[i];
  }
  for (let i = 0; i < frame.length; i++) frame[i] /= total;
}
