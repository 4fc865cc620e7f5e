import { maxBy } from '../../util/numbers.ts';
import type { LineChange } from '../change.ts';
import { isOnLine, isSameLine } from '../element-lookup.ts';
import { countWordsBefore, createLineFrame } from '../line-frame.ts';
import { getLines, isEdited, isReviewed, type Line, type LineRef, type Word } from '../page-elements.ts';
import { type ApplyContext, createEditedWord, releaseIds, removeWords } from './apply-context.ts';
import { insertLine } from './line-insertion.ts';

export function applyLineChange(change: LineChange, context: ApplyContext): void {
  const lines = getLines(context.state.regions);
  const namedIds = new Set([...change.targets, ...change.line.words].map(({ id }) => id));
  const target = lines.find(
    (line) =>
      line.id === change.line.id &&
      String(line.baseline) === String(change.line.baseline) &&
      line.words.every((word) => namedIds.has(word.id) || !isEdited(word)),
  );
  const newTexts = new Set(change.line.words.map(({ text }) => text));
  const removals = lines.map((line) => {
    // A word of the target that the author did not see, because a deletion was undone since, stays unless it was typed.
    const isCovered = (word: Word): boolean =>
      target
        ? line === target && (namedIds.has(word.id) || newTexts.has(word.text))
        : coversWord(change.line, line, word);
    return { line, words: removeWords(line, (word) => (isEdited(word) ? namedIds.has(word.id) : isCovered(word))) };
  });
  const displacedWords = removals.flatMap(({ words }) => words);
  const coveredLine =
    target ?? (displacedWords.length > 0 ? maxBy(removals, ({ words }) => words.length).line : undefined);
  releaseIds(context, target ? change.line.words : [change.line, ...change.line.words]);

  const { attribution } = context;
  // The machine's words for a drawn line are not a person's text.
  const isMachineWord = (word: Word): boolean => Boolean(change.drawn) && !isReviewed(word);
  const isUnplaced = !coveredLine && !change.line.flags.includes('drawn');
  const line: Line = {
    ...change.line,
    words: change.line.words.map((word) =>
      isMachineWord(word) ? { ...word } : createEditedWord(word, displacedWords, attribution),
    ),
    flags: isUnplaced ? [...change.line.flags, 'unplaced'] : change.line.flags,
    edit: attribution,
    machine: change.line.machine ?? coveredLine?.machine,
    isManual: true,
  };
  if (!target) {
    insertLine(line, context, coveredLine);
    return;
  }
  const frame = createLineFrame(line, line.words);
  for (const word of target.words) line.words.splice(countWordsBefore(frame, line.words, word.box), 0, word);
  Object.assign(target, line);
}

/** Whether a new line replaces this word of another line. */
export const coversWord = (newLine: LineRef, line: Line, word: Word): boolean =>
  isSameLine(newLine, line) || isOnLine(newLine, word.box);
