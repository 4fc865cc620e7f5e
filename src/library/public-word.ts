import type { Word } from './types.ts';

/** Copies only the fields of the public `Word` type. */
export function toPublicWord({ text, box, confidence, agreement, readings, flags, review }: Word): Word {
  return {
    text,
    box,
    confidence,
    agreement,
    readings: readings.map(({ value, count }) => ({ value, count })),
    flags,
    review,
  };
}
