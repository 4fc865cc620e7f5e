import type { AlternativeReading } from '../../domain/reading.ts';
import { round } from '../../util/numbers.ts';
import { countValues } from '../confidence/agreement.ts';
import type { RankedAlternative } from '../readers/hypotheses.ts';

/** Alternatives that no run produced are added until a word has this many readings. */
const MAX_READING_COUNT = 6;

/** Lists the runs' readings of a word, most frequent first, then its best other alternatives. */
export function buildWordReadings(
  word: string,
  alternatives: RankedAlternative[],
  runTexts: string[],
): AlternativeReading[] {
  const shares = new Map<string, number>();
  for (const { value, share } of alternatives.toSorted((a, b) => b.rankScore - a.rankScore))
    shares.set(value, (shares.get(value) ?? 0) + share);
  shares.set(word, shares.get(word) ?? 0);
  const runReadings = countValues(runTexts).map(({ value, count }) => ({
    value,
    count,
    share: shares.get(value) ?? 0,
  }));
  runReadings.sort((a, b) => b.count - a.count || b.share - a.share);
  const otherReadings = [...shares]
    .filter(([value]) => !runTexts.includes(value))
    .filter(([value], i) => value === word || i < Math.max(1, MAX_READING_COUNT - runReadings.length))
    .map(([value, share]) => ({ value, count: 0, share }));
  return [...runReadings, ...otherReadings].map((reading) => ({ ...reading, share: round(reading.share, 4) }));
}
