import { assignWordsToLines } from '../geometry/assign-words.ts';
import type { Box, Size } from '../geometry/box.ts';
import type { LineShape } from '../geometry/polyline.ts';
import { alignSequences, mapAlignedIndices } from '../text/align.ts';
import { hasRightToLeft } from '../text/direction.ts';
import { normalizeText, splitWords } from '../text/normalise.ts';

export interface RecognisedWord {
  text: string;
  box: Box;
  confidence: number;
  readings: { value: string }[];
}

/** A line of ground truth, and the words that were recognised there. */
export interface LinePair<Word extends RecognisedWord = RecognisedWord> {
  truth: string;
  words: Word[];
}

export interface LineMatching<Word extends RecognisedWord> {
  pairs: LinePair<Word>[];
  /** Words at whose position the ground truth has no transcribed line. */
  unassigned: Word[];
}

/** Assigns each of `words`, given in reading order, to the line under it. A missed line then costs all of its text. */
export function matchByPosition<Word extends RecognisedWord>(
  words: Word[],
  canvas: Size,
  truth: Size & { lines: (LineShape & { text: string })[] },
): LineMatching<Word> {
  const { byLine, unassigned } = assignWordsToLines(words, canvas, truth);
  const indices = new Map(words.map((word, index) => [word, index]));
  // Visual order is not logical order in a line with right-to-left text.
  const toReadingOrder = (line: Word[]): Word[] =>
    line.toSorted((a, b) => Number(indices.get(a)) - Number(indices.get(b)));
  const pairs = truth.lines.map(({ text }, i) => ({
    truth: normalizeText(text),
    words: hasRightToLeft(text) ? toReadingOrder(byLine[i]) : byLine[i],
  }));
  const untranscribedWords = pairs.flatMap((pair) => (pair.truth ? [] : pair.words));
  return { pairs: pairs.filter((pair) => pair.truth), unassigned: [...unassigned, ...untranscribedWords] };
}

/** Aligns the characters of `words` to plain `text`, and assigns each word to the line of its middle character. */
export function matchByText<Word extends RecognisedWord>(words: Word[], text: string): LineMatching<Word> {
  const pairs = text
    .split(/\r\n?|\n/)
    .map((line): LinePair<Word> => ({ truth: normalizeText(line), words: [] }))
    .filter((pair) => pair.truth);
  if (pairs.length === 0) return { pairs, unassigned: words };
  const expectedText = pairs.map((pair) => pair.truth).join(' ');
  const recognisedText = words.map((word) => word.text).join(' ');
  const lineByExpectedOffset = pairs.flatMap(({ truth }, line) => Array<number>(truth.length + 1).fill(line));
  const lineByRecognisedOffset: number[] = [];
  let line = 0;
  for (const [recognisedOffset, expectedOffset] of alignSequences(recognisedText, expectedText)) {
    if (expectedOffset >= 0) line = lineByExpectedOffset[expectedOffset];
    if (recognisedOffset >= 0) lineByRecognisedOffset.push(line);
  }
  let wordOffset = 0;
  for (const word of words) {
    pairs[lineByRecognisedOffset[wordOffset + (word.text.length >> 1)]].words.push(word);
    wordOffset += word.text.length + 1;
  }
  return { pairs, unassigned: [] };
}

/** For each recognised word, the word of the ground truth that it aligns to, if any. */
export function getExpectedWords({ truth, words }: LinePair): (string | undefined)[] {
  const expectedWords = splitWords(truth);
  const recognisedWords = words.map((word) => word.text);
  return mapAlignedIndices(recognisedWords, expectedWords).map((index) => expectedWords[index]);
}
