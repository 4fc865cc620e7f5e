import { splitGraphemes } from '../../text/normalise.ts';
import { type DeriveId, IdRegistry } from '../id-registry.ts';
import { linkToMachineWord } from '../machine-link.ts';
import {
  type EditAttribution,
  type ElementRef,
  getLines,
  isEdited,
  type Line,
  type PageState,
  toWordRef,
  type Word,
  type WordCertainty,
} from '../page-elements.ts';

/** What the function that applies one change works on. It modifies `state`. */
export interface ApplyContext {
  state: PageState;
  attribution: EditAttribution;
  /** Returns the next of the ids that were reserved for this edit. */
  takeReservedId(): number;
  deriveId: DeriveId;
}

/** Turns a word of a change into a word of the page. `displacedWords` are the words that the change removes. */
export function createEditedWord(word: Word, displacedWords: Word[], edit: EditAttribution): Word {
  const editedWord = { ...linkToMachineWord(word, displacedWords), edit };
  if (word.mark !== 'illegible') return editedWord;
  // Nobody vouches for the text of an illegible word, whatever certainty the change recorded.
  const previous = displacedWords.find(({ id, text }) => id === word.id && text === word.text);
  const { review, confidence, wrongCharacters }: WordCertainty = previous?.unmarkedCertainty ?? previous ?? word;
  return {
    ...editedWord,
    review: 'illegible',
    confidence: 0,
    wrongCharacters: splitGraphemes(word.text).length,
    unmarkedCertainty: { review, confidence, wrongCharacters },
  };
}

/** Removes words from a line, and records the machine words among them. Returns the removed words. */
export function removeWords(line: Line, shouldRemove: (word: Word) => boolean): Word[] {
  const removedWords = line.words.filter(shouldRemove);
  if (removedWords.length === 0) return [];
  line.words = line.words.filter((word) => !shouldRemove(word));
  line.replacedWords = [
    ...(line.replacedWords ?? []),
    ...removedWords.filter((word) => !isEdited(word)).map(toWordRef),
  ];
  return removedWords;
}

/** Gives other ids to the lines and words that use an id of `incoming`. Returns a registry of all ids now in use. */
export function releaseIds(
  { state, deriveId }: ApplyContext,
  incoming: ElementRef[],
  ignoredWords: Word[] = [],
): IdRegistry {
  const incomingIds = new Set(incoming.map(({ id }) => id));
  const lines = getLines(state.regions);
  const elements = [...lines, ...lines.flatMap((line) => line.words)];
  const ignored = new Set<ElementRef>(ignoredWords);
  const usedIds = elements.filter((element) => !ignored.has(element)).map(({ id }) => id);
  const ids = new IdRegistry([...incomingIds, ...usedIds], deriveId);
  for (const element of elements) {
    if (incomingIds.has(element.id) && !ignored.has(element)) element.id = ids.claimId(element.id);
  }
  return ids;
}
