import { BLANK, type SparseFrames } from './frames.ts';

/** A prior over the next label, such as a language model. */
export interface LabelPrior {
  /** Returns the multiplicative weight of `label` in `state`, and sets `nextState`. */
  getWeight(state: number, label: number): number;
  nextState: number;
}

export interface BeamOptions {
  width: number;
  prior: LabelPrior;
  /** The prior's state before the first frame. */
  state: number;
  /** A prefix is pruned if the best one is more than this many times as probable. */
  pruneRatio: number;
}

/**
 * Prefixes form a trie, so equal label sequences share a node. A node is a row of `ROW_SIZE` numbers in both `links`
 * and `masses`. The tables are reused between calls, because a page needs thousands of searches.
 */
const ROW_SIZE = 8;
const PARENT = 0;
const LABEL = 1;
const STATE = 2;
const FIRST_CHILD = 3;
const NEXT_SIBLING = 4;
const LAST_FRAME = 5;
/** Columns of `masses`: the probability of the paths that end in a blank or a label, in this frame and the next. */
const BLANK_MASS = 0;
const LABEL_MASS = 1;
const NEXT_BLANK_MASS = 2;
const NEXT_LABEL_MASS = 3;
const TOTAL_MASS = 4;
const PRIOR_WEIGHT = 5;
let links = new Int32Array(1024 * ROW_SIZE);
let masses = new Float64Array(links.length);
let reachedPrefixes = new Int32Array(links.length / ROW_SIZE);
let usedLength = 0;
let reachedCount = 0;

/** CTC prefix beam search. Returns the most probable label sequences, best first. */
export function runBeamSearch(
  { length, starts, labels, labelProbabilities }: SparseFrames,
  options: BeamOptions,
  maxResultCount = options.width,
): number[][] {
  const { width, prior, state, pruneRatio } = options;
  const beam: number[] = [0];
  usedLength = 0;
  appendPrefix(-1, BLANK, state, 1);
  masses[BLANK_MASS] = 1;
  masses[LABEL_MASS] = 0;
  let size = 1;
  for (let frame = 0; frame < length; frame++) {
    const first = starts[frame];
    const end = starts[frame + 1];
    // A second consecutive blank-only frame does not change the relative masses.
    if (first === end || (end - first === 1 && labels[first] === BLANK && doAllEndInBlank(beam, size))) continue;
    ensureCapacity(size * (end - first + 1));
    reachedCount = 0;
    const minMass = labelProbabilities[first] / pruneRatio;
    for (let i = 0; i < size; i++) {
      const prefix = beam[i];
      const blankMass = masses[prefix + BLANK_MASS];
      const labelMass = masses[prefix + LABEL_MASS];
      for (let index = first; index < end; index++) {
        const probability = labelProbabilities[index];
        const label = labels[index];
        const mass = (blankMass + labelMass) * probability;
        if (mass < minMass) break;
        if (label === BLANK) {
          masses[markReached(prefix, frame) + NEXT_BLANK_MASS] += mass;
          continue;
        }
        const isRepeat = label === links[prefix + LABEL];
        if (isRepeat) masses[markReached(prefix, frame) + NEXT_LABEL_MASS] += labelMass * probability;
        const extendedPrefix = markReached(getOrCreateChild(prefix, label, prior), frame);
        masses[extendedPrefix + NEXT_LABEL_MASS] +=
          (isRepeat ? blankMass * probability : mass) * masses[extendedPrefix + PRIOR_WEIGHT];
      }
    }
    size = pruneBeam(beam, width, pruneRatio);
  }
  return beam.slice(0, Math.min(size, maxResultCount)).map(getPrefixLabels);
}

function doAllEndInBlank(beam: number[], size: number): boolean {
  for (let i = 0; i < size; i++) if (masses[beam[i] + LABEL_MASS] > 0) return false;
  return true;
}

function ensureCapacity(prefixCount: number): void {
  if (usedLength + prefixCount * ROW_SIZE <= links.length) return;
  const oldLinks = links;
  const oldMasses = masses;
  links = new Int32Array(2 * (usedLength + prefixCount * ROW_SIZE));
  masses = new Float64Array(links.length);
  reachedPrefixes = new Int32Array(links.length / ROW_SIZE);
  links.set(oldLinks);
  masses.set(oldMasses);
}

function appendPrefix(parent: number, label: number, state: number, weight: number): number {
  const prefix = usedLength;
  usedLength += ROW_SIZE;
  links[prefix + PARENT] = parent;
  links[prefix + LABEL] = label;
  links[prefix + STATE] = state;
  links[prefix + FIRST_CHILD] = 0;
  links[prefix + LAST_FRAME] = -1;
  masses[prefix + PRIOR_WEIGHT] = weight;
  return prefix;
}

function getOrCreateChild(prefix: number, label: number, prior: LabelPrior): number {
  for (let child = links[prefix + FIRST_CHILD]; child > 0; child = links[child + NEXT_SIBLING]) {
    if (links[child + LABEL] === label) return child;
  }
  const weight = prior.getWeight(links[prefix + STATE], label);
  const child = appendPrefix(prefix, label, prior.nextState, weight);
  links[child + NEXT_SIBLING] = links[prefix + FIRST_CHILD];
  links[prefix + FIRST_CHILD] = child;
  return child;
}

function markReached(prefix: number, frame: number): number {
  if (links[prefix + LAST_FRAME] !== frame) {
    links[prefix + LAST_FRAME] = frame;
    masses[prefix + NEXT_BLANK_MASS] = 0;
    masses[prefix + NEXT_LABEL_MASS] = 0;
    reachedPrefixes[reachedCount++] = prefix;
  }
  return prefix;
}

/** Fills `beam` with the best reached prefixes, rescaled so that the best has mass 1. Returns their count. */
function pruneBeam(beam: number[], width: number, pruneRatio: number): number {
  let size = 0;
  for (let i = 0; i < reachedCount; i++) {
    const prefix = reachedPrefixes[i];
    const mass = masses[prefix + NEXT_BLANK_MASS] + masses[prefix + NEXT_LABEL_MASS];
    masses[prefix + TOTAL_MASS] = mass;
    let index = size;
    for (; index > 0 && masses[beam[index - 1] + TOTAL_MASS] < mass; index--)
      if (index < width) beam[index] = beam[index - 1];
    if (index < width) beam[index] = prefix;
    if (size < width) size++;
  }
  const maxMass = masses[beam[0] + TOTAL_MASS];
  while (masses[beam[size - 1] + TOTAL_MASS] * pruneRatio < maxMass) size--;
  for (let i = 0; i < size; i++) {
    masses[beam[i] + BLANK_MASS] = masses[beam[i] + NEXT_BLANK_MASS] / maxMass;
    masses[beam[i] + LABEL_MASS] = masses[beam[i] + NEXT_LABEL_MASS] / maxMass;
  }
  return size;
}

function getPrefixLabels(lastPrefix: number): number[] {
  const labels: number[] = [];
  for (let prefix = lastPrefix; prefix > 0; prefix = links[prefix + PARENT]) labels.push(links[prefix + LABEL]);
  return labels.reverse();
}
