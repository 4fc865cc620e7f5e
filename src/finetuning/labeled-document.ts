// Lines with known text, from a document's corrections or from ALTO and PAGE files.
import { getLineText, type LineReading, type WordReading } from '../domain/reading.ts';
import type { SourceCanvas } from '../domain/source.ts';
import type { Transcript } from '../domain/transcript.ts';
import type { Line } from '../editing/page-elements.ts';
import { isKnownSize, type Size } from '../geometry/box.ts';
import { type LineShape, scaleLine } from '../geometry/polyline.ts';
import { getLineHeightFromOutline } from '../recognition/layout/word-boxes.ts';
import { fitLinesToImage } from '../recognition/supplied-lines/supplied-lines.ts';
import { normalizeText } from '../text/normalise.ts';
import { sum } from '../util/numbers.ts';

/**
 * - `reviewed`: a person reviewed every word.
 * - `partly-reviewed`: a person reviewed some words, and the others are unanimous.
 * - `agreed`: no word is reviewed, and all are unanimous.
 */
export type LabelStatus = 'reviewed' | 'partly-reviewed' | 'agreed' | 'unlabeled';

export interface LabeledLine extends LineShape {
  text: string;
  labelStatus: LabelStatus;
}

/** `width` and `height` give the coordinate space of `lines`. They are 0 if that is the canvas's. */
export interface LabeledPage extends Size {
  canvas: SourceCanvas;
  lines: LabeledLine[];
  /** The file that `lines` come from. Their geometry is then unreliable until `fitLabeledLines` has fitted it. */
  transcript?: Transcript;
}

export interface LabeledDocument {
  label: string;
  location: string;
  /** Whether the line geometry comes from Dubia's detector. */
  hasDetectedLines: boolean;
  pages: LabeledPage[];
}

/** Bounds the time for loading labels. */
export const MAX_LABELED_PAGES = 80;
/** The number of pages without labels that are searched for unanimous lines. */
export const MAX_UNLABELED_PAGES = 6;

const UNANIMOUS_MIN_RUNS = 3;
const UNANIMOUS_MIN_CONFIDENCE = 0.8;

export const isCorrected = ({ labelStatus }: LabeledLine): boolean =>
  labelStatus === 'reviewed' || labelStatus === 'partly-reviewed';

export const hasCorrectedLines = (page: LabeledPage): boolean => page.lines.some(isCorrected);

/** Whether a machine word is reliable enough to serve as a pseudo-label. */
export function isUnanimous(word: Pick<WordReading, 'confidence' | 'readings'> & { agreement?: number }): boolean {
  const runCount = sum(word.readings.map(({ count }) => count));
  return word.agreement === 1 && word.confidence >= UNANIMOUS_MIN_CONFIDENCE && runCount >= UNANIMOUS_MIN_RUNS;
}

export function toLabeledLine(line: Line | LineReading, labelStatus: LabelStatus): LabeledLine {
  const height = getLineHeightFromOutline(line.outline);
  return { baseline: line.baseline, height, text: getLineText(line), labelStatus };
}

/** Labels a line of an ALTO or PAGE file with its text. */
export function labelTranscriptLine({ baseline, height, text: rawText }: LineShape & { text: string }): LabeledLine {
  const text = normalizeText(rawText);
  return { baseline, height, text, labelStatus: text ? 'reviewed' : 'unlabeled' };
}

/** The lines of `page` in image pixels. A transcript is fitted to `detectedLines`, which are in image pixels too. */
export function fitLabeledLines(
  page: LabeledPage,
  sizes: { image: Size; canvas: Size },
  detectedLines: LineShape[],
): LabeledLine[] {
  return page.transcript
    ? fitLinesToImage(page.transcript, sizes, detectedLines).map(labelTranscriptLine)
    : scaleLinesToImage(page, sizes.canvas, sizes.image);
}

/** Converts the lines of `page` to the pixel coordinates of `image`. */
export function scaleLinesToImage(page: Size & { lines: LabeledLine[] }, canvas: Size, image: Size): LabeledLine[] {
  const sourceSize = isKnownSize(page) ? page : canvas;
  return page.lines.map((line) => ({ ...line, ...scaleLine(line, sourceSize, image) }));
}
