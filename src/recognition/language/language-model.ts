/** The label before and after every line. It reuses the index of the CTC blank, which no text contains. */
export const LINE_BOUNDARY = 0;

const CACHE_INDEX_BITS = 13;

/** A character language model. A state is an integer that encodes the preceding text; state 0 is the empty context. */
export abstract class LanguageModel {
  /** The state at the start of a line. */
  abstract readonly startState: number;
  /** Returns the probability of `label` in `state`, and sets `nextState`. */
  abstract getProbability(state: number, label: number): number;
  /** The number of preceding characters that `state` encodes. */
  abstract getContextLength(state: number): number;

  nextState = 0;
  /** A direct-mapped cache with rows of [state, label, next state, log-probability]. A line's crops repeat queries. */
  private readonly cache = new Int32Array(4 << CACHE_INDEX_BITS).fill(-2);
  private readonly cacheFloats = new Float32Array(this.cache.buffer);

  /** The cached logarithm of `getProbability`. It also sets `nextState`. */
  getLogProbability(state: number, label: number): number {
    const { cache, cacheFloats } = this;
    const row = (Math.imul(state * 331 + label, 0x9e3779b1) >>> (32 - CACHE_INDEX_BITS)) << 2;
    if (cache[row] !== state || cache[row + 1] !== label) {
      cache[row] = state;
      cache[row + 1] = label;
      cacheFloats[row + 3] = Math.log(this.getProbability(state, label));
      cache[row + 2] = this.nextState;
    }
    this.nextState = cache[row + 2];
    return cacheFloats[row + 3];
  }

  advanceState(state: number, labels: number[]): number {
    this.scoreLabels(state, labels);
    return this.nextState;
  }

  /** Returns the log-probability of `labels` after `state`, and sets `nextState`. */
  scoreLabels(state: number, labels: number[]): number {
    let total = 0;
    this.nextState = state;
    for (let i = 0; i < labels.length; i++) total += this.getLogProbability(this.nextState, labels[i]);
    return total;
  }
}
