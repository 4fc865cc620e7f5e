import { computeIou, unionBoxes } from '../../geometry/box.ts';
import { getAffectedElements, type TargetRef, type WordsChange } from '../change.ts';
import { createLineLocator } from '../element-lookup.ts';
import { countWordsBefore, createLineFrame } from '../line-frame.ts';
import { mergeLineWords } from '../line-merge.ts';
import { linkToMachineWord } from '../machine-link.ts';
import { getLines, isEdited, type Line, type Word } from '../page-elements.ts';
import { type ApplyContext, createEditedWord, releaseIds, removeWords } from './apply-context.ts';
import { insertLine } from './line-insertion.ts';

/** A box that was scaled with its canvas may differ by rounding. */
const MIN_EXACT_IOU = 0.9;

const isExactTarget = (word: Word | undefined, target: TargetRef): boolean =>
  word?.id === target.id && (isEdited(word) || computeIou(word.box, target.box) > MIN_EXACT_IOU);

export function applyWordsChange(change: WordsChange, context: ApplyContext): void {
  const line = replaceExactTargets(change, context) ?? replaceByPosition(change, context);
  if (!line) return;
  line.box = unionBoxes([line.box, ...change.words.map((word) => word.box)]);
  line.edit = context.attribution;
  line.shortened ||= change.words.length < change.targets.length;
}

/** The usual case: the targets are consecutive words of one line. Returns undefined, with no effect, otherwise. */
function replaceExactTargets(change: WordsChange, { state, attribution }: ApplyContext): Line | undefined {
  const { targets, words } = change;
  const isInsertion = targets.length === 0;
  const line = getLines(state.regions).find((candidate) =>
    isInsertion ? candidate.id === change.line.id : candidate.words.some(({ id }) => id === targets[0].id),
  );
  if (!line) return undefined;
  const start = isInsertion
    ? countWordsBefore(createLineFrame(line, line.words), line.words, words[0].box)
    : line.words.findIndex(({ id }) => id === targets[0].id);
  if (!targets.every((target, offset) => isExactTarget(line.words[start + offset], target))) return undefined;
  const targetIds = new Set(targets.map(({ id }) => id));
  const displacedWords = removeWords(line, ({ id }) => targetIds.has(id));
  const flags = line.flags.filter((flag) => flag === 'unplaced');
  const editedWords = words.map((word) => ({
    ...createEditedWord(word, displacedWords, attribution),
    flags: [...new Set([...word.flags, ...flags])],
  }));
  line.words = line.words.toSpliced(start, 0, ...editedWords);
  return line;
}

/**
 * The targets are not words of this page: they come from an exported reading, or an undo has changed how a machine
 * word is split. The change then replaces the machine text inside the targets' boxes.
 */
function replaceByPosition(change: WordsChange, context: ApplyContext): Line | undefined {
  const { state, attribution } = context;
  const affectedElements = getAffectedElements(change);
  const affectedIds = new Set(affectedElements.map(({ id }) => id));
  const lines = getLines(state.regions);
  const host = affectedElements.map(createLineLocator(lines)).find((line) => line !== undefined);
  const previousWords = lines.flatMap((line) =>
    removeWords(line, (word) => isEdited(word) && affectedIds.has(word.id)),
  );
  if (!host && change.words.length === 0) return undefined;

  const box = unionBoxes(affectedElements.map((element) => element.box));
  const line =
    host ?? insertLine({ ...change.line, id: context.takeReservedId(), box, flags: ['unplaced'], words: [] }, context);
  const machineWords = line.words.filter((word) => !isEdited(word));
  const ids = releaseIds(context, change.words, machineWords);
  const newWords = change.words.map((word) => createEditedWord(word, previousWords, attribution));
  const claimedWords = change.targets.map(({ id, box, text = '' }) => ({ id, box, text }));
  // The line's other machine words are passed as unchanged, so that earlier edits do not split them a second time.
  const unaffectedWords = machineWords.filter((word) =>
    claimedWords.every((claim) => computeIou(claim.box, word.box) === 0),
  );
  const previous = {
    words: line.words.filter((word) => isEdited(word) || unaffectedWords.includes(word)),
    replacedWords: [...(line.replacedWords ?? []), ...claimedWords],
  };
  const insertionIndex = countWordsBefore(createLineFrame(line, line.words), previous.words, box);
  previous.words.splice(insertionIndex, 0, ...newWords);
  const { words, replacedWords, displacedWords } = mergeLineWords(line, previous, machineWords, {
    size: state.size,
    ids,
  });
  line.words = words.map((word) =>
    newWords.includes(word) ? linkToMachineWord(word, [...displacedWords, ...previousWords]) : word,
  );
  line.replacedWords = replacedWords;
  return line;
}
