// Combines the edited words of one line with the machine words of another reading of that line.
import { computeOverlapX, type Size, scaleBox } from '../geometry/box.ts';
import { round, sum } from '../util/numbers.ts';
import { isSameElement } from './element-lookup.ts';
import { computeTextSimilarity } from './id-matching.ts';
import type { IdRegistry } from './id-registry.ts';
import { countWordsBefore, createLineFrame, type LineFrame, overlapsAlongLine } from './line-frame.ts';
import { isEdited, type LineRef, toWordRef, type Word, type WordRef } from './page-elements.ts';
import { subtractClaims, type TextSegment } from './word-splitting.ts';

export interface LineContent {
  words: Word[];
  replacedWords: WordRef[];
}

export interface LineMergeContext {
  size: Size;
  ids: IdRegistry;
}

/** The minimum width, in line heights, of a leftover word part that has no counterpart in the previous reading. */
const MIN_NEW_PART_WIDTH = 0.6;
/** The maximum gap, in line heights, between an inserted word's estimated box and the machine word that reads it. */
const MAX_INSERTION_GAP = 2;
const MIN_INSERTION_SIMILARITY = 0.5;

/** Whether an edit added this word without replacing any. Its box is then an estimate, and claims no ink. */
export function isInsertedWord(word: Word, replacedWords: WordRef[], frame: LineFrame): boolean {
  if (!isEdited(word)) return false;
  if (replacedWords.some(({ id }) => id === word.id)) return false;
  const box = frame.toLocal(word.box);
  return (
    sum(replacedWords.map((other) => Math.max(0, computeOverlapX(frame.toLocal(other.box), box)))) <= box.width / 2
  );
}

/**
 * Keeps every edited word of `previous`, in order, and the `machineWords` (or their parts) that no edit covers.
 * The unedited words of `previous` are dropped: they only show which machine words are unchanged, and where they go.
 * `otherClaims` are replaced words that reach into this line from another.
 * `displacedWords` lists the machine words that were removed whole.
 */
export function mergeLineWords(
  line: LineRef,
  previous: LineContent,
  machineWords: Word[],
  { size, ids }: LineMergeContext,
  otherClaims: WordRef[] = [],
): LineContent & { displacedWords: Word[] } {
  const frame = createLineFrame(line, machineWords.length > 1 ? machineWords : previous.words);
  const toSegment = ({ text, box }: WordRef): TextSegment => ({ text, box: frame.toLocal(box) });
  const editedWords = previous.words.filter(isEdited);
  const insertedWords = new Set(editedWords.filter((word) => isInsertedWord(word, previous.replacedWords, frame)));
  const insertions = [...insertedWords].map(toSegment);
  const claims = [
    ...new Set([...previous.replacedWords, ...otherClaims]),
    ...editedWords.filter((word) => !insertedWords.has(word)),
  ].map(toSegment);
  const uneditedWords = previous.words.filter((word) => !isEdited(word));
  const uneditedSegments = uneditedWords.map(toSegment);
  const wasUnedited = ({ box }: TextSegment): boolean =>
    uneditedSegments.some((other) => overlapsAlongLine(other.box, box));

  const replacedWords = [...previous.replacedWords];
  const displacedWords: Word[] = [];
  const keptWords = machineWords.flatMap((word): Word[] => {
    const isUnchanged = (other: WordRef): boolean => other.text === word.text && isSameElement(other, word);
    if (uneditedWords.some(isUnchanged)) return [word];
    const segment = toSegment(word);
    const parts = (previous.replacedWords.some(isUnchanged) ? [] : subtractClaims(segment, claims))?.filter(
      (part) => wasUnedited(part) || part.box.width >= MIN_NEW_PART_WIDTH * part.box.height,
    );
    if (parts?.length) {
      return parts.map(({ text, box }) => createWordPart(word, text, scaleBox(frame.toCanvas(box), size, size)));
    }
    if (!parts) {
      if (!insertions.some((insertion) => readsInsertion(segment, insertion, wasUnedited(segment)))) return [word];
      if (insertions.some(({ text }) => text === word.text)) replacedWords.push(toWordRef(word));
    }
    displacedWords.push(word);
    return [];
  });
  const identifiedWords = keptWords.map((word) => ({ ...word, id: ids.claimId(word.id) }));
  return { words: interleaveWords(previous.words, identifiedWords, frame), replacedWords, displacedWords };
}

/** Whether the machine now reads a word that a person had to insert. Keeping both would double it. */
function readsInsertion(word: TextSegment, insertion: TextSegment, wasUnedited: boolean): boolean {
  const isNear = -computeOverlapX(word.box, insertion.box) <= MAX_INSERTION_GAP * word.box.height;
  if (wasUnedited) return isNear && word.text === insertion.text;
  const isSimilar = computeTextSimilarity(word.text, insertion.text) >= MIN_INSERTION_SIMILARITY;
  return (isNear && isSimilar) || overlapsAlongLine(word.box, insertion.box);
}

/** The split position is an estimate, so the part has half the confidence, and none of the whole word's readings. */
function createWordPart(word: Word, text: string, box: Word['box']): Word {
  return { ...word, text, box, confidence: round(word.confidence / 2, 3), machine: undefined };
}

/** Merges the edited words among `previousWords` with `machineWords`, preserving the order of both lists. */
function interleaveWords(previousWords: Word[], machineWords: Word[], frame: LineFrame): Word[] {
  const words: Word[] = [];
  let nextIndex = 0;
  const addEditedWordsBefore = (endIndex: number): void => {
    words.push(...previousWords.slice(nextIndex, endIndex).filter(isEdited));
    nextIndex = Math.max(nextIndex, endIndex);
  };
  for (const word of machineWords) {
    const counterpartIndex = previousWords.findIndex((other) => !isEdited(other) && isSameElement(other, word));
    addEditedWordsBefore(counterpartIndex >= 0 ? counterpartIndex : countWordsBefore(frame, previousWords, word.box));
    words.push(word);
  }
  addEditedWordsBefore(previousWords.length);
  return words;
}
