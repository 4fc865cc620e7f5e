// Turns a request for one word into an entry of the edit log.
import type { Mark } from '../domain/annotation.ts';
import { Fault } from '../domain/errors.ts';
import { getLineText } from '../domain/reading.ts';
import type { ReadingSpan } from '../domain/reading-span.ts';
import type { Span } from '../text/align.ts';
import { createWordsEntry, type EditLogEntry } from './log-entries.ts';
import { isEdited, type Line, type Word } from './page-elements.ts';
import { validateText } from './page-limits.ts';
import type { EditContext } from './text-replacement.ts';

/** An absent member is left unchanged. `null` removes a mark or an expansion. */
export interface WordUpdate {
  text?: string;
  mark?: Mark | null;
  expansion?: string | null;
}

export type WordRequest =
  /** With `partial`, the person decided only on the characters that change, so the word is not reviewed. */
  | ({ op: 'correct'; partial?: boolean } & WordUpdate)
  | ({ op: 'join' } & WordUpdate)
  | { op: 'pick'; text: string; span?: ReadingSpan }
  | { op: 'confirm' }
  | { op: 'delete' };

export function buildWordEntry(request: WordRequest, line: Line, word: Word, context: EditContext): EditLogEntry {
  const index = line.words.indexOf(word);
  const range = { from: index, to: index + 1 };
  switch (request.op) {
    case 'delete':
      return createWordsEntry(line, range, '', context);
    case 'confirm':
      return buildUpdateEntry(line, range, { text: word.text }, context);
    case 'pick':
      return buildUpdateEntry(line, findPickedRange(line, word, request), { text: request.text }, context);
    case 'correct':
      return buildUpdateEntry(line, range, validateUpdate(request), context, request.partial);
    case 'join':
      if (index === line.words.length - 1) {
        throw new Fault('usage', `op "join" requires a next word, but "${word.text}" is the last word of its line.`);
      }
      return buildUpdateEntry(line, { from: index, to: index + 2 }, validateUpdate(request), context);
  }
}

const validateUpdate = ({ text, mark, expansion }: WordUpdate): WordUpdate => ({
  text: text === undefined ? undefined : validateText(text),
  mark,
  expansion: expansion === undefined ? undefined : expansion ? validateText(expansion, 'expansion') : null,
});

function buildUpdateEntry(
  line: Line,
  range: Span,
  { text, mark, expansion }: WordUpdate,
  context: EditContext,
  isPartial = false,
): EditLogEntry {
  const targets = line.words.slice(range.from, range.to);
  const entry = createWordsEntry(line, range, text ?? targets.map((word) => word.text).join(''), context, isPartial);
  const { words } = entry.change;
  if (expansion && words.length > 1) {
    throw new Fault('usage', `expansion applies to one word, but text "${entry.after}" has ${words.length}.`);
  }
  // Text that a person gives replaces an illegible word's. Without it, the machine's text stays unverified.
  const isStillIllegible = (text === undefined || isPartial) && targets.some((word) => word.mark === 'illegible');
  for (const word of words) {
    if (isStillIllegible) word.mark = 'illegible';
    else if (word.mark === 'illegible' && words.length === 1) word.mark = undefined;
    if (mark !== undefined) word.mark = mark ?? undefined;
    if (expansion !== undefined) word.expansion = expansion ?? undefined;
    // Ending the mark does not verify the text either.
    if (isStillIllegible && word.mark !== 'illegible' && !expansion) Object.assign(word, targets[0].unmarkedCertainty);
  }
  if (entry.kind !== 'confirm') return entry;
  if (mark !== undefined && words[0].mark !== targets[0].mark) return { ...entry, kind: 'mark' };
  return words[0].expansion === targets[0].expansion ? entry : { ...entry, kind: 'expand' };
}

/** The published words that stand for the machine words that a reading covers. */
function findPickedRange(line: Line, word: Word, { text, span }: { text: string; span?: ReadingSpan }): Span {
  const machine = word.machine as NonNullable<Word['machine']>;
  const { before = 0, after = 0 } = span ?? {};
  const isCovered = (other: Word): boolean =>
    other.machine?.line === machine.line &&
    other.machine.word >= machine.word - before &&
    other.machine.word <= machine.word + after;
  const range = { from: line.words.findIndex(isCovered), to: line.words.findLastIndex(isCovered) + 1 };
  const targets = line.words.slice(range.from, range.to);
  const editedNeighbor = targets.find((other) => isEdited(other) && other.machine?.word !== machine.word);
  if (!editedNeighbor) return range;
  const cause = `reading "${text}" replaces "${getLineText({ words: targets })}", but "${editedNeighbor.text}" has been edited`;
  throw new Fault('conflict', `${cause}. Join the words, or type the text.`);
}
