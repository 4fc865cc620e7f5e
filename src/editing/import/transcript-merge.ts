// A three-way merge: what a file changed in the exported page (the base) is applied to the current page.
import { getLineText } from '../../domain/reading.ts';
import { computeIntersectionArea, computeIou, getArea, padBox, unionBoxes } from '../../geometry/box.ts';
import { splitWords } from '../../text/normalise.ts';
import { coversWord } from '../apply/line-change.ts';
import { createTypedLine } from '../drawn-line.ts';
import { coverSameInk, isOnLine } from '../element-lookup.ts';
import { createDrawnLineEntry, createWordsEntry, type EditLogEntry } from '../log-entries.ts';
import {
  getLines,
  getVisibleRegions,
  getWords,
  isEdited,
  isReviewed,
  type Line,
  type Region,
  toWordRef,
  type Word,
} from '../page-elements.ts';
import { validateText } from '../page-limits.ts';
import { type EditContext, replaceWordText } from '../text-replacement.ts';
import { mergeWordAttributes } from './attribute-merge.ts';
import type { EditablePage, MergeConflict, MergeOptions } from './merge-types.ts';
import { diffLine, type FileLine, findUnchangedLines, matchFileLines, type TextHunk } from './transcript-diff.ts';

/** The fraction of a current word that must lie inside a hunk's box for the hunk to replace all of it. */
const MIN_CONTAINED_FRACTION = 0.7;

/** Records the file's changes on `page`, and returns those that conflict with a person's edits. */
export function mergeTranscript(
  fileLines: FileLine[],
  base: Region[],
  page: EditablePage,
  options: MergeOptions,
): MergeConflict[] {
  const currentRegions = structuredClone(getVisibleRegions(page.state));
  const previousRegions = structuredClone(page.state.regions);
  const baseLines = matchFileLines(fileLines, base, page.canvas);
  const currentLines = matchFileLines(fileLines, currentRegions, page.canvas);
  const upToDateLines = findUnchangedLines(fileLines, currentRegions);
  const baseIds = new Set(getWords(base).map(({ id }) => id));
  const textConflicts = fileLines.flatMap((fileLine, index) => {
    if (!fileLine.text) return [];
    // The base is irrelevant for a line that it lacks, and for one that already has the file's text.
    const line = upToDateLines.get(fileLine) ?? baseLines.get(fileLine) ?? currentLines.get(fileLine);
    const hunks = line ? diffLine(line, fileLine.text) : [];
    if (!line || hunks.some(({ isChange }) => isChange)) validateText(fileLine.text, `Line ${index + 1} of the file`);
    if (!line) return addMissingLine(fileLine, previousRegions, page);
    const relevantHunks = hunks.filter(({ isChange }) => isChange || options.confirm);
    return relevantHunks.flatMap((hunk) => mergeHunk(hunk, baseIds, page, options) ?? []);
  });
  return [...textConflicts, ...mergeWordAttributes(fileLines, baseLines, page, options)];
}

/**
 * `previousRegions` is the page before the import. Words that the same file added, such as a drop capital, do not
 * conflict with the line, unless it would also replace machine words next to them.
 */
function addMissingLine(fileLine: FileLine, previousRegions: Region[], page: EditablePage): MergeConflict[] {
  const line = createTypedLine(fileLine, fileLine.text, page);
  const replacesMachineWords = getLines(page.state.regions).some((other) =>
    other.words.some((word) => !isEdited(word) && coversWord(line, other, word)),
  );
  const regions = replacesMachineWords ? page.state.regions : previousRegions;
  const coveredWords = getWords(regions).filter((word) => isEdited(word) && isOnLine(line, word.box));
  if (coveredWords.length > 0) return [{ here: getLineText({ words: coveredWords }), file: fileLine.text }];
  page.recordEntry(createDrawnLineEntry(line, regions));
  return [];
}

function mergeHunk(
  hunk: TextHunk,
  baseIds: Set<number>,
  page: EditablePage,
  options: MergeOptions,
): MergeConflict | undefined {
  const { range, text, isChange } = hunk;
  const baseWords = hunk.line.words.slice(range.from, range.to);
  const lines = getLines(page.state.regions);
  const currentWords = findCurrentWords(hunk, lines, baseIds, page);
  const currentText = getLineText({ words: currentWords });
  if (currentText === text && currentWords.every(isReviewed)) return undefined;

  const wasDeleted = (word: Word): boolean =>
    lines.some((line) => line.replacedWords?.some((replaced) => coverSameInk(replaced, word)));
  const isEditedHere = currentWords.length > 0 ? currentWords.some(isEdited) : baseWords.some(wasDeleted);
  if (isEditedHere && currentText !== text) {
    if (!isChange) return undefined;
    if (!options.overwrite) return { here: currentText, file: text };
  }
  page.recordEntry(buildHunkEntry(hunk, currentWords, lines, page));
  return undefined;
}

/** The words that the current page has in place of the hunk's, in reading order. */
function findCurrentWords(hunk: TextHunk, lines: Line[], baseIds: Set<number>, { canvas }: EditContext): Word[] {
  const { line, range, text } = hunk;
  const baseWords = line.words.slice(range.from, range.to);
  const searchBox = padBox(line.box, 2 * line.box.height, line.box.height);
  const words = lines.filter(({ box }) => computeIntersectionArea(box, searchBox) > 0).flatMap((other) => other.words);
  const matches = new Set(
    baseWords.flatMap((baseWord) => {
      const sameWord = words.find(({ id, box }) => id === baseWord.id && computeIou(box, baseWord.box) === 1);
      return sameWord ?? words.filter((word) => coverSameInk(word, baseWord));
    }),
  );
  // A word that the file inserts may have been inserted here too, or found by the current reading.
  const addsWords = splitWords(text).length > baseWords.length;
  const proposedWords = addsWords ? replaceWordText(line, range, text, { canvas, allocateId: () => -1 }) : [];
  const isProposed = (word: Word): boolean =>
    proposedWords.some(({ text: proposedText, box }) =>
      word.text === proposedText
        ? coverSameInk(word, { box: padBox(box, 2 * box.height, 0) })
        : isEdited(word) && coverSameInk(word, { box }),
    );
  return words.filter((word) => matches.has(word) || (!baseIds.has(word.id) && isProposed(word)));
}

/** Targets the current words if they match the hunk's extent, and otherwise the base's, which replay finds by box. */
function buildHunkEntry(hunk: TextHunk, currentWords: Word[], lines: Line[], context: EditContext): EditLogEntry {
  const { range, text } = hunk;
  const baseBoxes = hunk.line.words.slice(range.from, range.to).map(({ box }) => box);
  const isInsideHunk = ({ box, edit }: Word): boolean =>
    edit !== undefined ||
    baseBoxes.length === 0 ||
    computeIntersectionArea(box, unionBoxes(baseBoxes)) >= MIN_CONTAINED_FRACTION * getArea(box);
  const line = lines.find(({ words }) => words.includes(currentWords[0]));
  const from = line?.words.indexOf(currentWords[0]) ?? 0;
  if (line && currentWords.every((word, offset) => line.words[from + offset] === word && isInsideHunk(word))) {
    return createWordsEntry(line, { from, to: from + currentWords.length }, text, context);
  }
  const entry = createWordsEntry(hunk.line, range, text, context);
  const targetIds = new Set(entry.change.targets.map(({ id }) => id));
  entry.change.targets.push(...currentWords.filter((word) => isEdited(word) && !targetIds.has(word.id)).map(toWordRef));
  return entry;
}
