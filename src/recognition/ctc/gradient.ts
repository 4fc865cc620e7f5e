import { MIN_PROBABILITY } from './forced-alignment.ts';
import { BLANK, type Frames } from './frames.ts';

/** States alternate: blank, first label, blank, second label, …, blank. */
const getStateLabel = (labels: number[], state: number): number => (state & 1 ? labels[state >> 1] : BLANK);
const canSkipBlank = (labels: number[], state: number): boolean =>
  (state & 1) === 1 && state > 1 && labels[state >> 1] !== labels[(state >> 1) - 1];

/**
 * The gradient of the CTC loss, −log P(labels), with respect to each logit: the class's probability minus its posterior
 * occupancy. Returns undefined if `labels` do not fit in the frames.
 */
export function computeCtcGradient(
  { length, classCount, probabilities }: Pick<Frames, 'length' | 'classCount' | 'probabilities'>,
  labels: number[],
): Float32Array | undefined {
  const stateCount = 2 * labels.length + 1;
  const getProbability = (frame: number, state: number): number =>
    probabilities[frame * classCount + getStateLabel(labels, state)] + MIN_PROBABILITY;
  // Each frame is rescaled to sum to 1, which does not affect the posteriors.
  const forward = new Float64Array(length * stateCount);
  for (let frame = 0; frame < length; frame++) {
    const row = forward.subarray(frame * stateCount, (frame + 1) * stateCount);
    const previousRow = (frame - 1) * stateCount;
    for (let state = Math.max(0, stateCount - 2 * (length - frame)); state < stateCount; state++) {
      const incomingMass =
        frame === 0
          ? Number(state < 2)
          : forward[previousRow + state] +
            (state > 0 ? forward[previousRow + state - 1] : 0) +
            (canSkipBlank(labels, state) ? forward[previousRow + state - 2] : 0);
      row[state] = incomingMass * getProbability(frame, state);
    }
    if (!normalizeInPlace(row)) return undefined;
  }
  const gradient = probabilities.slice(0, length * classCount);
  const backward = new Float64Array(stateCount + 2).fill(1, Math.max(0, stateCount - 2), stateCount);
  for (let frame = length - 1; frame >= 0; frame--) {
    const posteriors = forward
      .subarray(frame * stateCount, (frame + 1) * stateCount)
      .map((mass, state) => mass * backward[state]);
    if (!normalizeInPlace(posteriors)) return undefined;
    for (let state = 0; state < stateCount; state++) {
      gradient[frame * classCount + getStateLabel(labels, state)] -= posteriors[state];
      backward[state] = posteriors[state] > 0 ? backward[state] * getProbability(frame, state) : 0;
    }
    for (let state = 0; state < stateCount; state++) {
      backward[state] += backward[state + 1] + (canSkipBlank(labels, state + 2) ? backward[state + 2] : 0);
    }
    normalizeInPlace(backward);
  }
  return gradient;
}

function normalizeInPlace(masses: Float64Array): boolean {
  const total = masses.reduce((a, b) => a + b);
  for (let i = 0; i < masses.length; i++) masses[i] /= total;
  return total > 0;
}
