// Finds what a transcript changes in the page that it was exported from.
import { getLineText } from '../../domain/reading.ts';
import { assignWordsToLines } from '../../geometry/assign-words.ts';
import {
  computeIntersectionArea,
  getBoundingBox,
  padBox,
  type Size,
  scalePoint,
  unionBoxes,
} from '../../geometry/box.ts';
import type { LineShape } from '../../geometry/polyline.ts';
import { diffSequences, type Span } from '../../text/align.ts';
import { normalizeText, splitWords } from '../../text/normalise.ts';
import { sum } from '../../util/numbers.ts';
import { getLines, getWords, type Line, type Region, type Word } from '../page-elements.ts';

export interface FileLine extends LineShape {
  text: string;
  /** By index in the line's words. */
  wordAttributes?: Record<number, Pick<Word, 'mark' | 'expansion'>>;
}

/** The lines of an ALTO or PAGE file, in its own coordinates. Its size is 0 if it gives none. */
export interface TranscriptFile extends Size {
  lines: (FileLine & { id?: string })[];
  /** The version of the page that Dubia exported it from. */
  version?: string;
}

/** The text that a file has in place of `line.words[range]`. */
export interface TextHunk {
  line: Line;
  range: Span;
  text: string;
  /** False if the file has the same text as the page. */
  isChange: boolean;
}

/** The line height to assume for a file with bare baselines, as a fraction of the canvas height. */
const DEFAULT_LINE_HEIGHT = 1 / 40;

/** Returns the file's lines in canvas units, with normalized text. */
export function toCanvasLines(file: TranscriptFile, canvas: Size): FileLine[] {
  const from = file.width > 0 && file.height > 0 ? file : canvas;
  return file.lines.map(({ baseline, height, text, wordAttributes }) => ({
    wordAttributes,
    baseline: baseline.map((point) => scalePoint(point, from, canvas)),
    height: canvas.height * (height / from.height || DEFAULT_LINE_HEIGHT),
    text: normalizeText(text),
  }));
}

/** Maps each file line to the line at the same position that has the same text, if there is one. */
export function findUnchangedLines(fileLines: FileLine[], regions: Region[]): Map<FileLine, Line> {
  const linesByText = Map.groupBy(getLines(regions), (line) => normalizeText(getLineText(line)));
  const unchangedLines = new Map<FileLine, Line>();
  for (const fileLine of fileLines) {
    const baselineBox = padBox(getBoundingBox(fileLine.baseline), 2, 2);
    const candidates = linesByText.get(fileLine.text) ?? [];
    const index = candidates.findIndex(
      ({ box, baseline }) => computeIntersectionArea(unionBoxes([box, getBoundingBox(baseline)]), baselineBox) > 0,
    );
    if (index >= 0) unchangedLines.set(fileLine, candidates.splice(index, 1)[0]);
  }
  return unchangedLines;
}

/**
 * Maps each file line to the words of the page that lie on it, as one line in reading order.
 * A file line with no words under it is absent from the result.
 */
export function matchFileLines(fileLines: FileLine[], regions: Region[], canvas: Size): Map<FileLine, Line> {
  const matches = findUnchangedLines(fileLines, regions);
  const unchangedLines = new Set(matches.values());
  const changedFileLines = fileLines.filter((fileLine) => !matches.has(fileLine));
  const entries = getLines(regions)
    .filter((line) => !unchangedLines.has(line))
    .flatMap((line) => line.words.map((word) => ({ box: word.box, word, line })));
  const pageOrder = new Map(entries.map((entry, index) => [entry, index]));
  const { byLine } = assignWordsToLines(entries, canvas, { ...canvas, lines: changedFileLines });
  for (const [index, lineEntries] of byLine.entries()) {
    if (lineEntries.length === 0) continue;
    // The page's order, not the boxes', holds for right-to-left text and for inserted words.
    const orderedEntries = lineEntries.toSorted((a, b) => Number(pageOrder.get(a)) - Number(pageOrder.get(b)));
    matches.set(changedFileLines[index], { ...orderedEntries[0].line, words: orderedEntries.map(({ word }) => word) });
  }
  return matches;
}

/** Covers `line` with hunks. Runs of equal length are split into single words, so that each can conflict alone. */
export function diffLine(line: Line, text: string): TextHunk[] {
  const oldTexts = line.words.map((word) => normalizeText(word.text));
  const newTexts = splitWords(text);
  const hunks: TextHunk[] = [];
  let nextIndex = 0;
  const addSingleWords = (texts: string[], isChange: boolean): void => {
    for (const wordText of texts)
      hunks.push({ line, range: { from: nextIndex, to: ++nextIndex }, text: wordText, isChange });
  };
  for (const { a, b } of diffSequences(oldTexts, newTexts)) {
    addSingleWords(oldTexts.slice(nextIndex, a.from), false);
    const texts = newTexts.slice(b.from, b.to);
    if (texts.length === a.to - a.from) addSingleWords(texts, true);
    else hunks.push({ line, range: a, text: texts.join(' '), isChange: true });
    nextIndex = a.to;
  }
  addSingleWords(oldTexts.slice(nextIndex), false);
  return hunks;
}

/** The number of the file's words that the page lacks, regardless of position. */
export function countUnknownWords(fileLines: FileLine[], regions: Region[]): number {
  const pageWords = Map.groupBy(getWords(regions), ({ text }) => text);
  const fileWords = Map.groupBy(
    fileLines.flatMap(({ text }) => splitWords(text)),
    (text) => text,
  );
  return sum([...fileWords].map(([text, { length }]) => Math.max(0, length - (pageWords.get(text)?.length ?? 0))));
}
