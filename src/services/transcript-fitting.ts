// Fits an ALTO or PAGE file to a page that has been read, using the published lines as the detector's result.

import { type Annotation, buildAnnotationTree } from '../domain/annotation.ts';
import { getLineText } from '../domain/reading.ts';
import type { Transcript } from '../domain/transcript.ts';
import { assignWordsToLines } from '../geometry/assign-words.ts';
import type { Size } from '../geometry/box.ts';
import type { LineShape } from '../geometry/polyline.ts';
import { getLineHeightFromOutline } from '../recognition/layout/word-boxes.ts';
import { createFitError } from '../recognition/supplied-lines/choose-placement.ts';
import { assertLinesOverlap, fitTranscript } from '../recognition/supplied-lines/fit-transcript.ts';
import { computeEditDistance } from '../text/align.ts';
import { detectDirection } from '../text/direction.ts';
import { toSearchKey } from '../text/normalise.ts';
import { mean, sum } from '../util/numbers.ts';

/** Text is compared only if there is this much of it, and the machine's mean confidence in it is this high. */
const MIN_COMPARED_CHARACTERS = 60;
const MIN_COMPARED_CONFIDENCE = 0.5;
/** Unrelated lines in one language have a normalised edit distance of 0.65 to 0.8. */
const MAX_EDIT_RATIO = 0.55;

export function listPublishedLines(annotations: Annotation[]): LineShape[] {
  return buildAnnotationTree(annotations)
    .flatMap((region) => region.parts)
    .flatMap(({ baseline, outline }) =>
      baseline && outline ? { baseline, height: getLineHeightFromOutline(outline) } : [],
    );
}

/** Converts another program's `transcript` to `canvas` units. Throws a Fault if it does not describe this page. */
export function fitForeignTranscript(transcript: Transcript, canvas: Size, annotations: Annotation[]): Transcript {
  const publishedLines = listPublishedLines(annotations);
  const fitted = fitTranscript(transcript, canvas, publishedLines);
  assertLinesOverlap(fitted, publishedLines);
  assertTextsAgree(fitted, annotations);
  return fitted;
}

/** The pages of a book have much the same layout, so only the text shows that a file belongs to another page. */
function assertTextsAgree(transcript: Transcript, annotations: Annotation[]): void {
  const words = annotations.filter(({ granularity }) => granularity === 'word');
  const { byLine } = assignWordsToLines(words, transcript, transcript);
  const pairs = transcript.lines
    .map(({ text }, i) => ({ text, words: detectDirection(text) === 'rtl' ? byLine[i].toReversed() : byLine[i] }))
    .filter((pair) => pair.text.trim() && pair.words.length > 0);
  const unreviewedWords = pairs.flatMap((pair) => pair.words).filter(({ review }) => review === 'unreviewed');
  if (sum(unreviewedWords.map(({ text }) => text.length)) < MIN_COMPARED_CHARACTERS) return;
  if (mean(unreviewedWords.map(({ confidence }) => confidence)) < MIN_COMPARED_CONFIDENCE) return;
  const keyPairs = pairs.map((pair) => [pair.text, getLineText(pair)].map(toSearchKey));
  // Insertions beyond the shorter text are not counted: abbreviations may be expanded, or a line partly transcribed.
  const editCount = sum(keyPairs.map(([a, b]) => computeEditDistance(a, b) - Math.abs(a.length - b.length)));
  const editRatio = editCount / sum(keyPairs.map(([a, b]) => Math.min(a.length, b.length)));
  if (editRatio <= MAX_EDIT_RATIO || Number.isNaN(editRatio)) return;
  throw createFitError(
    transcript.name,
    `${Math.round(100 * editRatio)}% of its characters differ from a confident reading of the page`,
  );
}
