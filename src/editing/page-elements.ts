// The regions, lines and words of a page: a machine reading, with or without edits applied.
import type { Mark, ReviewState } from '../domain/annotation.ts';
import type { Flag, LineReading, RegionType, WordReading } from '../domain/reading.ts';
import { type Box, type Point, type Size, scaleBox, scalePoint, unionBoxes } from '../geometry/box.ts';

/** Identifies an element by annotation id and, for pages where that id is absent, by its box in canvas units. */
export interface ElementRef {
  id: number;
  box: Box;
}

export interface WordRef extends ElementRef {
  text: string;
}

export interface LineRef extends ElementRef {
  baseline: Point[];
  outline: Point[];
}

/** The most recent edit of a word or line. */
export interface EditAttribution {
  id: number;
  author: string;
}

/** How certain a word's text is, and who established that. */
export interface WordCertainty {
  review: ReviewState;
  confidence: number;
  wrongCharacters: number;
}

export interface Word extends WordRef, WordCertainty {
  agreement?: number;
  flags: Flag[];
  mark?: Mark;
  expansion?: string;
  edit?: EditAttribution;
  /** For an illegible word: what removing the mark restores. */
  unmarkedCertainty?: WordCertainty;
  /** The `read_lines` row and word index of the machine word at this position, and that word's readings. */
  machine?: {
    line: number;
    word: number;
    readings: WordReading['readings'];
    /** Absent if the word was edited before this reading, whose model may have been trained on that edit. */
    prediction?: Pick<WordReading, 'text' | 'confidence'>;
  };
}

export interface Line extends LineRef {
  flags: Flag[];
  words: Word[];
  edit?: EditAttribution;
  /** A word was deleted from the line. */
  shortened?: boolean;
  /** The `read_lines` row that the machine read at this position. */
  machine?: number;
  /** The machine words that edits replaced or deleted. A later reading adds no text inside their boxes. */
  replacedWords?: WordRef[];
  /** A person typed, confirmed, drew or deleted the whole line, so a later reading adds no text to it. */
  isManual?: boolean;
  /** A person chose its position in the reading order. */
  isMoved?: boolean;
}

export interface Region extends ElementRef {
  type: RegionType;
  flags: Flag[];
  lines: Line[];
  /** A person chose its position in the reading order. */
  isMoved?: boolean;
}

/** The complete result of replaying edits. It is JSON, so that it can be stored as a checkpoint. */
export interface PageState {
  size: Size;
  /** Includes the lines and regions that edits have emptied. */
  regions: Region[];
  /** The unread regions that a person deleted. */
  dismissedRegions: ElementRef[];
  /** The number of `move` changes whose element or anchor was not found. */
  failedMoveCount: number;
}

export const getLines = (regions: Region[]): Line[] => regions.flatMap((region) => region.lines);
export const getWords = (regions: Region[]): Word[] => getLines(regions).flatMap((line) => line.words);
export const isUnreadRegion = (region: Region): boolean => region.flags.includes('unread');
export const isReviewed = (word: Word): boolean => word.review !== 'unreviewed';

/** Whether the word holds a person's work. A partly corrected word does, although it is not reviewed. */
export const isEdited = (word: Word): boolean => word.edit !== undefined;

export const toWordRef = ({ id, box, text }: WordRef): WordRef => ({ id, box, text });
export const toLineRef = ({ id, box, baseline, outline }: LineRef): LineRef => ({ id, box, baseline, outline });

/** The regions as they are published: without empty lines, and without the regions that hold only such lines. */
export function getVisibleRegions({ regions }: PageState): Region[] {
  return regions.flatMap((region) => {
    if (isUnreadRegion(region)) return region;
    const lines = region.lines.filter((line) => line.words.length > 0);
    return lines.length > 0 ? { ...region, lines, box: unionBoxes(lines.map((line) => line.box)) } : [];
  });
}

/** `ids` holds the line's id followed by its words' ids. `rowId` is the line's row in `read_lines`. */
export function createMachineLine(reading: LineReading, ids: number[], rowId: number): Line {
  const words = reading.words.map(
    ({ text, box, confidence, wrongCharacters, agreement, flags, readings }, index): Word => ({
      id: ids[index + 1],
      text,
      box,
      confidence,
      wrongCharacters,
      agreement,
      flags,
      review: 'unreviewed',
      machine: { line: rowId, word: index, readings, prediction: { text, confidence } },
    }),
  );
  const { box, baseline, outline, flags } = reading;
  return { id: ids[0], box, baseline, outline, flags, words, machine: rowId };
}

/** A line or region is reviewed when all of its words are, and confirmed only if its text is unchanged. */
export function computeReviewState(lines: Line[]): ReviewState {
  const words = lines.flatMap((line) => line.words);
  if (words.length === 0 || !words.every(isReviewed)) return 'unreviewed';
  const isChanged = lines.some((line) => line.shortened) || words.some((word) => word.review !== 'confirmed');
  return isChanged ? 'corrected' : 'confirmed';
}

/** Returns a deep copy of `value` with every box, baseline and outline scaled from one canvas size to another. */
export function cloneScaled<T>(value: T, from: Size, to: Size): T {
  if (from.width === to.width && from.height === to.height) return structuredClone(value);
  return JSON.parse(JSON.stringify(value), (key, member) => {
    if (key === 'box') return scaleBox(member as Box, from, to);
    if (key !== 'baseline' && key !== 'outline') return member;
    return (member as Point[]).map((point) => scalePoint(point, from, to).map(Math.round));
  });
}
