// Builds the entries of the edit log.
import type { Granularity } from '../domain/annotation.ts';
import { Fault } from '../domain/errors.ts';
import { getLineText } from '../domain/reading.ts';
import { type Box, unionBoxes } from '../geometry/box.ts';
import type { Span } from '../text/align.ts';
import type { Change, WordsChange } from './change.ts';
import { isOnLine } from './element-lookup.ts';
import { getWords, isEdited, type Line, type Region, toLineRef, toWordRef } from './page-elements.ts';
import { type EditContext, replaceWordText } from './text-replacement.ts';

/** `redo` is stored as `undo`: the history tells them apart by following `undoes`. */
export const EDIT_KINDS = ['correct', 'confirm', 'delete', 'layout', 'undo', 'redo', 'mark', 'expand'] as const;
export type EditKind = (typeof EDIT_KINDS)[number];

/** A change, and how the history describes it. */
export interface EditLogEntry<T extends Change = Change> {
  kind: EditKind;
  annotation: number;
  granularity: Granularity;
  box: Box;
  before: string;
  after: string;
  change: T;
}

function describeTextChange(before: string, after: string): Pick<EditLogEntry, 'kind' | 'before' | 'after'> {
  if (after === before) return { kind: 'confirm', before, after };
  return { kind: after ? 'correct' : 'delete', before, after };
}

/** Replaces `line.words[range]` with `text`. An empty range inserts, and an empty text deletes. */
export function createWordsEntry(
  line: Line,
  range: Span,
  text: string,
  context: EditContext,
  isPartial = false,
): EditLogEntry<WordsChange> {
  const targets = line.words.slice(range.from, range.to).map(toWordRef);
  const words = replaceWordText(line, range, text, context, isPartial);
  const subjects = targets.length > 0 ? targets : words;
  return {
    ...describeTextChange(getLineText({ words: targets }), text),
    annotation: subjects[0].id,
    granularity: 'word',
    box: unionBoxes(subjects.map(({ box }) => box)),
    change: { type: 'words', line: toLineRef(line), targets, words },
  };
}

/** Replaces the whole line with `text`. An empty text deletes it. */
export function createLineEntry(line: Line, text: string, context: EditContext): EditLogEntry {
  const words = replaceWordText(line, { from: 0, to: line.words.length }, text, context);
  const newLine: Line = {
    ...toLineRef(line),
    box: unionBoxes([line.box, ...words.map(({ box }) => box)]),
    flags: line.flags.filter((flag) => flag === 'drawn'),
    shortened: line.shortened || words.length < line.words.length,
    words,
  };
  return {
    ...describeTextChange(getLineText(line), text),
    annotation: line.id,
    granularity: 'line',
    box: line.box,
    change: { type: 'line', line: newLine, targets: line.words.map(toWordRef) },
  };
}

/** Adds a line that the detector missed. Its words are the machine's or a person's. */
export function createDrawnLineEntry(line: Line, regions: Region[]): EditLogEntry {
  const coveredWord = getWords(regions).find((word) => isEdited(word) && isOnLine(line, word.box));
  if (coveredWord) {
    const cause = `box covers the word "${coveredWord.text}", which has been reviewed or edited`;
    throw new Fault('conflict', `${cause}. Draw a smaller box, or delete that word first.`);
  }
  return {
    kind: 'layout',
    annotation: line.id,
    granularity: 'line',
    box: line.box,
    before: '',
    after: getLineText(line),
    change: { type: 'line', line: { ...line, flags: ['drawn'] }, targets: [], drawn: true },
  };
}
