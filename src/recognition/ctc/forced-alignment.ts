import type { Span } from '../../text/align.ts';
import { BLANK, type Frames } from './frames.ts';

/** Added to every class probability, so that one frame cannot rule out a text. */
export const MIN_PROBABILITY = 1e-9;
/** States below this fraction of the best state's mass are pruned, which keeps the work near the diagonal. */
const PRUNE_RATIO = 1e-25;
/** The log-likelihood of a label sequence that does not fit in the frames. */
const IMPOSSIBLE_LOG_LIKELIHOOD = -200;

// CTC states are stored in pairs: pair i is the blank before label i, and label i. The last pair has no label.
let blankBuffer = new Float64Array(0);
let labelBuffer = new Float64Array(0);
let backPointers = new Uint8Array(0);

function resetBuffers(pairCount: number): void {
  if (blankBuffer.length < pairCount) {
    blankBuffer = new Float64Array(2 * pairCount);
    labelBuffer = new Float64Array(2 * pairCount);
  }
  for (let i = 0; i < pairCount; i++) blankBuffer[i] = labelBuffer[i] = 0;
  blankBuffer[0] = 1;
}

/** The CTC forward algorithm: the log of the total probability of all paths that collapse to `labels`. */
export function computeLogLikelihood({ length, classCount, probabilities }: Frames, labels: number[]): number {
  const labelCount = labels.length;
  resetBuffers(labelCount + 1);
  const blankMasses = blankBuffer;
  const labelMasses = labelBuffer;
  let low = 0;
  let high = -1;
  let logScale = 0;
  let maxMass = 1;
  for (let frame = 0, row = 0; frame < length; frame++, row += classCount) {
    // Rescaling only when needed saves a logarithm a frame.
    const scale = maxMass < 1e-100 ? 1e100 : 1;
    if (scale > 1) logScale -= Math.log(scale);
    const blankProbability = scale * (probabilities[row + BLANK] + MIN_PROBABILITY);
    if (high < labelCount) high++;
    maxMass = 0;
    for (let i = low, previousLabelMass = 0, previousLabel = -1; i <= high; i++) {
      const label = i < labelCount ? labels[i] : BLANK;
      const blankMass = blankMasses[i];
      const labelMass = labelMasses[i];
      const nextBlankMass = (blankMass + previousLabelMass) * blankProbability;
      const nextLabelMass =
        i < labelCount
          ? (labelMass + blankMass + (label === previousLabel ? 0 : previousLabelMass)) *
            scale *
            (probabilities[row + label] + MIN_PROBABILITY)
          : 0;
      blankMasses[i] = nextBlankMass;
      labelMasses[i] = nextLabelMass;
      if (nextBlankMass + nextLabelMass > maxMass) maxMass = nextBlankMass + nextLabelMass;
      previousLabelMass = labelMass;
      previousLabel = label;
    }
    for (; blankMasses[low] + labelMasses[low] < maxMass * PRUNE_RATIO; low++) blankMasses[low] = labelMasses[low] = 0;
    // Keep the leading states if the final state is unreachable from the others.
    for (
      ;
      blankMasses[high] + labelMasses[high] < maxMass * PRUNE_RATIO && high > labelCount - (length - frame) / 4;
      high--
    )
      blankMasses[high] = labelMasses[high] = 0;
  }
  const total = blankMasses[labelCount] + (labelCount > 0 ? labelMasses[labelCount - 1] : 0);
  return total > 0 ? Math.log(total) + logScale : IMPOSSIBLE_LOG_LIKELIHOOD * (1 + labelCount / 10);
}

/** Bit flags for the best path's transition into the states of a pair. No flag means a self-loop. */
const BLANK_FROM_LABEL = 1;
const LABEL_FROM_BLANK = 2;
const LABEL_FROM_LABEL = 4;

/** Returns each label's frame span on the best path. Labels that do not fit are distributed evenly. */
export function alignLabels(frames: Frames, labels: number[]): Span[] {
  const { length } = frames;
  const pairCount = labels.length + 1;
  const framesPerLabel = length / labels.length;
  const spans = labels.map((_, i) => ({
    from: Math.floor(i * framesPerLabel),
    to: Math.floor((i + 1) * framesPerLabel),
  }));
  if (!runViterbi(frames, labels, PRUNE_RATIO) && !runViterbi(frames, labels, 0)) return spans;
  let isInLabel = pairCount > 1 && labelBuffer[pairCount - 2] > blankBuffer[pairCount - 1];
  let pair = isInLabel ? pairCount - 2 : pairCount - 1;
  for (let frame = length - 1, laterPair = -1; frame >= 0; frame--) {
    const backPointer = backPointers[frame * pairCount + pair];
    if (isInLabel) {
      if (pair !== laterPair) spans[pair].to = frame + 1;
      spans[pair].from = frame;
      laterPair = pair;
      if (backPointer & LABEL_FROM_LABEL) pair--;
      else if (backPointer & LABEL_FROM_BLANK) isInLabel = false;
    } else if (backPointer & BLANK_FROM_LABEL) {
      pair--;
      isInLabel = true;
    }
  }
  return spans;
}

/**
 * Fills `backPointers`, and returns whether any path collapses to `labels`. Paths below `minMass`, relative to the
 * unconstrained best path, are pruned. That ratio never increases, so a path that is found is still optimal.
 */
function runViterbi(
  { length, classCount, probabilities, starts, labelProbabilities }: Frames,
  labels: number[],
  minMass: number,
): boolean {
  const labelCount = labels.length;
  resetBuffers(labelCount + 1);
  if (backPointers.length < length * (labelCount + 1)) backPointers = new Uint8Array(2 * length * (labelCount + 1));
  const blankMasses = blankBuffer;
  const labelMasses = labelBuffer;
  let low = 0;
  let high = -1;
  let maxMass = 1;
  for (let frame = 0, row = 0; frame < length; frame++, row += classCount) {
    const scale = 1 / (minMass > 0 ? labelProbabilities[starts[frame]] : maxMass);
    const blankProbability = scale * (probabilities[row + BLANK] + MIN_PROBABILITY);
    if (high < labelCount) high++;
    maxMass = 0;
    for (let i = low, previousLabelMass = 0, previousLabel = -1; i <= high; i++) {
      const label = i < labelCount ? labels[i] : BLANK;
      const blankMass = blankMasses[i];
      const labelMass = labelMasses[i];
      let backPointer = previousLabelMass > blankMass ? BLANK_FROM_LABEL : 0;
      blankMasses[i] = Math.max(previousLabelMass, blankMass) * blankProbability;
      let incomingMass = labelMass;
      if (blankMass > incomingMass) {
        incomingMass = blankMass;
        backPointer |= LABEL_FROM_BLANK;
      }
      if (previousLabelMass > incomingMass && label !== previousLabel) {
        incomingMass = previousLabelMass;
        backPointer |= LABEL_FROM_LABEL;
      }
      labelMasses[i] = i < labelCount ? incomingMass * scale * (probabilities[row + label] + MIN_PROBABILITY) : 0;
      backPointers[frame * (labelCount + 1) + i] = backPointer;
      if (blankMasses[i] + labelMasses[i] > maxMass) maxMass = blankMasses[i] + labelMasses[i];
      previousLabelMass = labelMass;
      previousLabel = label;
    }
    // A path advances by at most one label per frame, so states that lag too far cannot reach the end.
    for (; low < high && (low < labelCount - (length - frame) || blankMasses[low] + labelMasses[low] < minMass); low++)
      blankMasses[low] = labelMasses[low] = 0;
    for (; low < high && blankMasses[high] + labelMasses[high] < minMass; high--)
      blankMasses[high] = labelMasses[high] = 0;
  }
  return Math.max(blankMasses[labelCount], labelCount > 0 ? labelMasses[labelCount - 1] : 0) > minMass;
}
