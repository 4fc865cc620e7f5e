// Merges the n-gram counts of a text into a serialized trie. `NgramModel` documents the format.
import { LINE_BOUNDARY } from '../recognition/language/language-model.ts';
import { COUNT_BY_CODE, encodeCount, parseTrie } from '../recognition/language/ngram-model.ts';
import { sum } from '../util/numbers.ts';

const ORDER = 8;
/** The upper bound on the new text's fraction of a context's probability mass. */
const MAX_MIXTURE_WEIGHT = 0.5;
/** The mean count per continuation at which the new text gets half of that bound. */
const HALF_SATURATION_COUNT = 4;

interface CountNode {
  count: number;
  children: Map<number, CountNode>;
}

function countNgrams(lines: number[][]): CountNode {
  const root: CountNode = { count: 0, children: new Map() };
  for (const line of lines) {
    const labels = [LINE_BOUNDARY, ...line, LINE_BOUNDARY];
    for (const start of labels.keys()) {
      let node = root;
      for (const label of labels.slice(start, start + ORDER)) {
        node = node.children.getOrInsertComputed(label, () => ({ count: 0, children: new Map() }));
        node.count++;
      }
    }
  }
  return root;
}

export function addNgramCounts(trieBytes: Uint8Array, lines: number[][]): Uint8Array {
  const base = parseTrie(trieBytes);
  const capacity = base.labels.length + ORDER * sum(lines.map((line) => line.length + 2));
  const [labels, childCounts, counts, backOffCounts] = Array.from({ length: 4 }, () => new Uint8Array(capacity));
  // For each output node, in breadth-first order: its index in the base trie or -1, and its node in the new text.
  const baseIndices = new Int32Array(capacity);
  const textNodes = new Map([[0, countNgrams(lines)]]);
  let nodeCount = 1;
  const appendNode = (label: number, countCode: number, baseIndex: number): void => {
    labels[nodeCount] = label;
    counts[nodeCount] = countCode;
    baseIndices[nodeCount++] = baseIndex;
  };
  for (let node = 0; node < nodeCount; node++) {
    const firstChild = nodeCount;
    const baseIndex = baseIndices[node];
    const start = baseIndex < 0 ? 0 : base.firstChild[baseIndex];
    const end = baseIndex < 0 ? 0 : base.firstChild[baseIndex + 1];
    const textChildren = textNodes.get(node)?.children;
    backOffCounts[node] = start < end ? base.backOffCounts[baseIndex] : encodeCount(1);
    if (!textChildren?.size) {
      for (let child = start; child < end; child++) appendNode(base.labels[child], base.counts[child], child);
    } else {
      const baseChildren = new Map(Array.from({ length: end - start }, (_, i) => [base.labels[start + i], start + i]));
      const textTotal = sum(textChildren.values().map(({ count }) => count));
      // As in Witten-Bell smoothing, a context with many distinct continuations gets a lower weight.
      const mixtureWeight = (MAX_MIXTURE_WEIGHT * textTotal) / (textTotal + HALF_SATURATION_COUNT * textChildren.size);
      const baseTotal = sum(
        [...base.counts.subarray(start, end), backOffCounts[node]].map((code) => COUNT_BY_CODE[code]),
      );
      const countPerOccurrence = (baseTotal * mixtureWeight) / (1 - mixtureWeight) / textTotal;
      for (const label of [...new Set([...baseChildren.keys(), ...textChildren.keys()])].sort((a, b) => a - b)) {
        const baseChild = baseChildren.get(label) ?? -1;
        const textChild = textChildren.get(label);
        if (textChild) textNodes.set(nodeCount, textChild);
        const baseCount = baseChild < 0 ? 0 : COUNT_BY_CODE[base.counts[baseChild]];
        appendNode(
          label,
          Math.max(1, encodeCount(baseCount + countPerOccurrence * (textChild?.count ?? 0))),
          baseChild,
        );
      }
    }
    childCounts[node] = nodeCount - firstChild;
    if (nodeCount === firstChild) backOffCounts[node] = 0;
  }
  return Buffer.concat([labels, childCounts, counts, backOffCounts].map((column) => column.subarray(0, nodeCount)));
}
