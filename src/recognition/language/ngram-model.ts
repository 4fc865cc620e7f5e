import { LanguageModel, LINE_BOUNDARY } from './language-model.ts';

/** A count c is stored in one byte, as 8·log2(1 + c). */
export const COUNT_BY_CODE = Float64Array.from({ length: 256 }, (_, code) => 2 ** (code / 8) - 1);
export const encodeCount = (count: number): number => Math.min(255, Math.round(8 * Math.log2(1 + count)));

/** An n-gram trie in breadth-first order. Node 0 is the root. */
export interface Trie {
  labels: Uint8Array;
  /** The children of node i are the nodes from `firstChild[i]` up to `firstChild[i + 1]`, sorted by label. */
  firstChild: Uint32Array;
  counts: Uint8Array;
  /** The count that each node reserves for labels that have no child. */
  backOffCounts: Uint8Array;
}

/** `bytes` has four columns of equal length: each node's label, number of children, count and back-off count. */
export function parseTrie(bytes: Uint8Array): Trie {
  const nodeCount = bytes.length / 4;
  const [labels, childCounts, counts, backOffCounts] = [0, 1, 2, 3].map((column) =>
    bytes.subarray(column * nodeCount, (column + 1) * nodeCount),
  );
  const firstChild = new Uint32Array(Math.floor(nodeCount) + 1).fill(1, 0, 1);
  for (let node = 0; node < nodeCount; node++) firstChild[node + 1] = firstChild[node] + childCounts[node];
  if (firstChild[nodeCount] !== nodeCount)
    throw new Error(`its trie should have ${nodeCount} nodes, but has ${firstChild.at(-1)}`);
  return { labels, firstChild, counts, backOffCounts };
}

const ROW_SIZE = 4;
const FIRST_CHILD = 0;
/** The node of the same n-gram without its first label. */
const SUFFIX_LINK = 1;
const PROBABILITY = 2;
const BACK_OFF_WEIGHT = 3;

/** A character n-gram model with Witten-Bell smoothing. A state is the trie node of the longest known suffix. */
export class NgramModel extends LanguageModel {
  readonly startState: number;
  private readonly labels: Uint8Array;
  /** Two views of one table with a row for each node. It exceeds the CPU cache, so a node's fields are adjacent. */
  private readonly links: Int32Array;
  private readonly weights: Float32Array;
  private readonly classCount: number;

  constructor(bytes: Uint8Array, classCount: number) {
    super();
    this.classCount = classCount;
    const { labels, firstChild, counts, backOffCounts } = parseTrie(bytes);
    const links = new Int32Array(ROW_SIZE * firstChild.length);
    const weights = new Float32Array(links.buffer);
    this.labels = labels;
    this.links = links;
    this.weights = weights;
    for (let node = 0; node < firstChild.length; node++) links[ROW_SIZE * node + FIRST_CHILD] = firstChild[node];
    for (let node = 0; node < labels.length; node++) {
      const from = firstChild[node];
      const to = firstChild[node + 1];
      let total = COUNT_BY_CODE[backOffCounts[node]];
      for (let child = from; child < to; child++) total += COUNT_BY_CODE[counts[child]];
      const backOffWeight = from < to ? COUNT_BY_CODE[backOffCounts[node]] / total : 1;
      weights[ROW_SIZE * node + BACK_OFF_WEIGHT] = backOffWeight;
      for (let child = from; child < to; child++) {
        const suffix = node > 0 ? this.findChild(links[ROW_SIZE * node + SUFFIX_LINK], labels[child]) : 0;
        const suffixProbability = node > 0 ? weights[ROW_SIZE * suffix + PROBABILITY] : 1 / classCount;
        links[ROW_SIZE * child + SUFFIX_LINK] = suffix;
        weights[ROW_SIZE * child + PROBABILITY] =
          COUNT_BY_CODE[counts[child]] / total + backOffWeight * suffixProbability;
      }
    }
    this.startState = this.advanceState(0, [LINE_BOUNDARY]);
  }

  getProbability(state: number, label: number): number {
    let weight = 1;
    for (let node = state; ; node = this.links[ROW_SIZE * node + SUFFIX_LINK]) {
      this.nextState = this.findChild(node, label);
      if (this.nextState) return weight * this.weights[ROW_SIZE * this.nextState + PROBABILITY];
      weight *= this.weights[ROW_SIZE * node + BACK_OFF_WEIGHT];
      if (node === 0) return weight / this.classCount;
    }
  }

  getContextLength(state: number): number {
    let length = 0;
    for (let node = state; node > 0; node = this.links[ROW_SIZE * node + SUFFIX_LINK]) length++;
    return length;
  }

  /** Returns 0 if `node` has no child with `label`. */
  private findChild(node: number, label: number): number {
    const { labels, links } = this;
    let low = links[ROW_SIZE * node + FIRST_CHILD];
    const end = links[ROW_SIZE * (node + 1) + FIRST_CHILD];
    for (let size = end - low; size > 4; size -= size >> 1) if (labels[low + (size >> 1)] <= label) low += size >> 1;
    while (low < end && labels[low] < label) low++;
    return low < end && labels[low] === label ? low : 0;
  }
}
