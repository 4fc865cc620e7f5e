import type { Box, Point } from '../geometry/box.ts';

/** Warnings that confidence does not express. The store keeps each as the bit at its index, so only append. */
export const FLAGS = [
  'mixed-script',
  'dropped-text',
  'repeated-text',
  'unread',
  'unfamiliar',
  'drawn',
  'unplaced',
  'uncalibrated',
  'surplus-text',
] as const;
export type Flag = (typeof FLAGS)[number];

/** The region types that hold lines. Text continues from one region to the next of the same type. */
export const TEXT_FLOWS = ['main', 'aside', 'gloss'] as const;
export type TextFlow = (typeof TEXT_FLOWS)[number];
export const REGION_TYPES = [...TEXT_FLOWS, 'initial', 'unread'] as const;
export type RegionType = (typeof REGION_TYPES)[number];

/** The result of recognising one page. Coordinates are in canvas units, and text is NFC. */
export interface PageReading {
  regions: RegionReading[];
  flags: Flag[];
  /** The median line height, in pixels of the image that was read; 0 without lines. */
  lineHeight: number;
  confusions: CharacterConfusions;
}

/** For each published character, how often the runs wrote each character at its position. A deletion is the empty string. */
export type CharacterConfusions = Record<string, Record<string, number>>;

export interface RegionReading {
  type: RegionType;
  box: Box;
  flags: Flag[];
  lines: LineReading[];
}

export interface LineReading {
  /** A BCP 47 tag, if the language was detected or requested. */
  language?: string;
  box: Box;
  baseline: Point[];
  outline: Point[];
  flags: Flag[];
  /** Each run's text; null for a run that missed the line, which is not the same as reading it as empty. */
  runs: (string | null)[];
  /** The line's text is these, joined by spaces. */
  words: WordReading[];
}

export interface WordReading {
  text: string;
  box: Box;
  confidence: number;
  /** The expected number of wrong characters. */
  wrongCharacters: number;
  agreement: number;
  flags: Flag[];
  readings: AlternativeReading[];
}

export interface AlternativeReading {
  value: string;
  /** The number of runs that wrote it. */
  count: number;
  /** Its probability, normalised over the word's alternatives. Unlike confidence, this is not calibrated. */
  share: number;
}

export const getLineText = (line: { words: { text: string }[] }): string =>
  line.words.map((word) => word.text).join(' ');

/** The texts of the runs that did not miss the line. */
export const getRunTexts = ({ runs }: Pick<LineReading, 'runs'>): string[] => runs.filter((run) => run !== null);
