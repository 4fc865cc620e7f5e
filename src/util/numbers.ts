export function clamp(value: number, min: number, max: number): number {
  // Comparisons, unlike Math.min and Math.max, are single instructions in the pixel loops.
  if (value < min) return min;
  if (value <= max) return value;
  return max;
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** Sums each of the fields `keys` over `parts`. */
export function sumByKey<Key extends string>(parts: Record<NoInfer<Key>, number>[], keys: Key[]): Record<Key, number> {
  return Object.fromEntries(keys.map((key) => [key, sum(parts.map((part) => part[key]))])) as Record<Key, number>;
}

export const mean = (values: readonly number[]): number => (values.length ? sum(values) / values.length : 0);

/** The value below which `fraction` of the values lie; 0 for an empty list. */
export function quantile(values: ArrayLike<number>, fraction: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(fraction * sorted.length))] ?? 0;
}

export const median = (values: ArrayLike<number>): number => quantile(values, 0.5);

export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));

export function round(value: number, decimalPlaces: number): number {
  return Math.round(value * 10 ** decimalPlaces) / 10 ** decimalPlaces;
}

/** The first item with the highest score. */
export function maxBy<T>(items: readonly T[], score: (item: T) => number): T {
  const scores = items.map(score);
  return items[scores.reduce((best, value, i) => (value > scores[best] ? i : best), 0)];
}

/** The 95% Wilson score interval of a proportion. It stays valid for few trials and for proportions near 0. */
export function computeWilsonInterval(successes: number, trials: number): [min: number, max: number] {
  const z = 1.96;
  const center = (successes + z ** 2 / 2) / (trials + z ** 2);
  const halfWidth = (z * Math.sqrt((successes * (trials - successes)) / trials + z ** 2 / 4)) / (trials + z ** 2);
  return [Math.max(0, center - halfWidth), Math.min(1, center + halfWidth)];
}

/** At most `maxCount` items, at evenly spaced indexes. */
export function sampleEvenly<T>(items: T[], maxCount: number): T[] {
  const count = Math.min(maxCount, items.length);
  return Array.from({ length: count }, (_, i) => items[Math.floor(((i + 0.5) * items.length) / count)]);
}
