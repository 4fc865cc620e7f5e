/** Aligned indices of two sequences. -1 on one side marks an insertion or a deletion. */
export type IndexPair = [a: number, b: number];

/** The Levenshtein matrix of two sequences, without their common prefix (of length `start`) and suffix. */
function computeCostMatrix<T>(
  a: ArrayLike<T>,
  b: ArrayLike<T>,
): { start: number; rows: number; columns: number; costs: Uint32Array } {
  let start = 0;
  while (start < a.length && start < b.length && a[start] === b[start]) start++;
  let rows = a.length - start;
  let columns = b.length - start;
  for (; rows > 0 && columns > 0 && a[start + rows - 1] === b[start + columns - 1]; rows--) columns--;
  const stride = columns + 1;
  const size = (rows + 1) * stride;
  const costs = size <= sharedCosts.length ? sharedCosts : new Uint32Array(size);
  for (let j = 0; j <= columns; j++) costs[j] = j;
  for (let i = 1, cell = stride; i <= rows; i++) {
    costs[cell++] = i;
    const item = a[start + i - 1];
    for (let j = 0; j < columns; j++, cell++) {
      const substitutionCost = costs[cell - stride - 1] + (item === b[start + j] ? 0 : 1);
      costs[cell] = Math.min(substitutionCost, costs[cell - stride] + 1, costs[cell - 1] + 1);
    }
  }
  return { start, rows, columns, costs };
}

/** Reused for small matrices, so `costs` is valid only until the next call. */
const sharedCosts = new Uint32Array(2 ** 16);

export function computeEditDistance<T>(a: ArrayLike<T>, b: ArrayLike<T>): number {
  const { rows, columns, costs } = computeCostMatrix(a, b);
  return costs[rows * (columns + 1) + columns];
}

/** A minimum-cost alignment of `a` and `b`. Every index of each appears once, in order. */
export function alignSequences<T>(a: ArrayLike<T>, b: ArrayLike<T>): IndexPair[] {
  const { start, rows, columns, costs } = computeCostMatrix(a, b);
  const stride = columns + 1;
  const pairs: IndexPair[] = [];
  for (let i = a.length - 1; i >= start + rows; i--) pairs.push([i, i + b.length - a.length]);
  for (let i = rows, j = columns; i > 0 || j > 0; ) {
    const cell = i * stride + j;
    const isMatch = i > 0 && j > 0 && a[start + i - 1] === b[start + j - 1];
    if (!isMatch && i > 0 && costs[cell] === costs[cell - stride] + 1) pairs.push([start + --i, -1]);
    else if (!isMatch && j > 0 && costs[cell] === costs[cell - 1] + 1) pairs.push([-1, start + --j]);
    else pairs.push([start + --i, start + --j]);
  }
  for (let i = start - 1; i >= 0; i--) pairs.push([i, i]);
  return pairs.reverse();
}

/** For each item of `a`, the index of the aligned item of `b`, or -1. */
export function mapAlignedIndices<T>(a: ArrayLike<T>, b: ArrayLike<T>): number[] {
  return alignSequences(a, b).flatMap(([i, j]) => (i < 0 ? [] : j));
}

/** The half-open index range [from, to). */
export interface Span {
  from: number;
  to: number;
}

/** The spans of `a` that differ, and the spans of `b` that replace them. */
export function diffSequences<T>(a: ArrayLike<T>, b: ArrayLike<T>): { a: Span; b: Span }[] {
  const differences: { a: Span; b: Span }[] = [];
  let fromA = 0;
  let fromB = 0;
  const matches = alignSequences(a, b).filter(([i, j]) => i >= 0 && j >= 0 && a[i] === b[j]);
  for (const [i, j] of [...matches, [a.length, b.length]]) {
    if (i > fromA || j > fromB) differences.push({ a: { from: fromA, to: i }, b: { from: fromB, to: j } });
    fromA = i + 1;
    fromB = j + 1;
  }
  return differences;
}
