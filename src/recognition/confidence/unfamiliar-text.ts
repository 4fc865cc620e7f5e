import type { LineReading } from '../../domain/reading.ts';
import { mean, round, sum } from '../../util/numbers.ts';
import { estimateWrongCharacters } from './characters.ts';

/** Other scripts, and rotated or mirrored pages, have a mean confidence below 0.1. */
const MIN_FAMILIAR_CONFIDENCE = 0.15;
/** Shorter text with low confidence may be one difficult word in a familiar hand. */
const MIN_CHARACTER_COUNT = 20;
/** Keeps every word of unfamiliar text below 0.5, in the lowest confidence band. */
const UNFAMILIAR_FACTOR = 0.49;

const getMeanConfidence = (lines: LineReading[]): number =>
  mean(lines.flatMap((line) => line.words.map((word) => word.confidence)));

/** Whether these lines are unlike anything that the model can read. */
export function isUnfamiliar(lines: LineReading[]): boolean {
  const characterCount = sum(lines.flatMap((line) => line.words.map((word) => word.text.length)));
  // A single line has a lower threshold than a page, because its mean varies more.
  return (
    characterCount >= MIN_CHARACTER_COUNT &&
    getMeanConfidence(lines) < (lines.length > 1 ? MIN_FAMILIAR_CONFIDENCE : MIN_FAMILIAR_CONFIDENCE / 3)
  );
}

/** Flags a line and lowers its confidences, because the calibration does not hold for unfamiliar text. */
export function markUnfamiliar(line: LineReading): void {
  line.flags.push('unfamiliar');
  for (const word of line.words) {
    word.flags.push('unfamiliar');
    word.confidence = round(word.confidence * UNFAMILIAR_FACTOR, 3);
    word.wrongCharacters = estimateWrongCharacters(word);
  }
}

/** Whether the detector and the recogniser both score a line low, as for a ruler, a stain or the facing page. */
export function isFalseDetection(strength: number, line: LineReading): boolean {
  return strength + 0.3 * getMeanConfidence([line]) < 0.8;
}

export const hasLowConfidence = (line: LineReading): boolean => getMeanConfidence([line]) < 0.55;
