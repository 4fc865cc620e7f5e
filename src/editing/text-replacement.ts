// Turns the text that a person typed into words with boxes, ids, marks and expansions.
import { type Box, getRight, type Size, scaleBox, unionBoxes } from '../geometry/box.ts';
import { alignSequences, diffSequences, type Span } from '../text/align.ts';
import { splitGraphemes, splitWords } from '../text/normalise.ts';
import { maxBy, sum } from '../util/numbers.ts';
import { computeTextSimilarity } from './id-matching.ts';
import { createLineFrame } from './line-frame.ts';
import { isReviewed, type Line, type Word, type WordCertainty } from './page-elements.ts';

/** What creating an edit needs besides the page. */
export interface EditContext {
  canvas: Size;
  allocateId(): number;
}

/** A typed word. Its box is in the line's local coordinates, and absent until an inserted word is positioned. */
interface DraftWord {
  text: string;
  box?: Box;
  /** The old words that contribute characters to it. */
  sources: Word[];
  /** The old words whose expansion it inherits. Each old word is listed in at most one draft. */
  primarySources: Word[];
}

/** The estimated width of an inserted character, and the minimum width of an insertion, in line heights. */
const CHARACTER_WIDTH = 0.3;
/** The text similarity from which a typed word counts as a respelling of an old one. */
const MIN_SIMILARITY = 0.5;

/**
 * Returns the words that replace `line.words[range]`. They are reviewed, unless `isPartial` says that the person
 * decided only on the characters that changed. An illegible word keeps its mark while its text is unchanged.
 */
export function replaceWordText(
  line: Line,
  range: Span,
  text: string,
  context: EditContext,
  isPartial = false,
): Word[] {
  const frame = createLineFrame(line, line.words.length > 0 ? line.words : [{ text, box: line.box }]);
  const oldWords = line.words.slice(range.from, range.to).map((word) => ({ ...word, box: frame.toLocal(word.box) }));
  const drafts = alignDrafts(oldWords, splitWords(text));
  const [previousBox, nextBox] = [range.from - 1, range.to].map(
    (index) => line.words[index] && frame.toLocal(line.words[index].box),
  );
  positionInsertions(drafts, { previousBox, nextBox, lineBox: frame.toLocal(line.box) });

  const inheritedIds = new Set<number>();
  return drafts.map((draft): Word => {
    const inheritedId = draft.sources.find(({ id }) => !inheritedIds.has(id))?.id;
    const id = inheritedId ?? context.allocateId();
    inheritedIds.add(id);
    const box = scaleBox(frame.toCanvas(draft.box as Box), context.canvas, context.canvas);
    const isUnchanged = draft.sources.length === 1 && draft.sources[0].text === draft.text;
    const marks = draft.sources.map(({ mark }) => mark);
    const unreviewedSources = isPartial ? draft.sources.filter((source) => !isReviewed(source)) : [];
    return {
      id,
      text: draft.text,
      box,
      ...(unreviewedSources.length > 0
        ? combineCertainty(unreviewedSources)
        : getReviewedCertainty(isUnchanged && !wasCorrected(draft.sources[0], line))),
      flags: [...new Set(unreviewedSources.flatMap(({ flags }) => flags))],
      mark: marks.find((mark) => mark && (mark !== 'illegible' || isUnchanged || isPartial)),
      expansion: combineExpansions(draft),
    };
  });
}

/** Whether an earlier edit, even a partial one, changed the word's text. */
const wasCorrected = (word: Word, { replacedWords = [] }: Line): boolean =>
  (word.unmarkedCertainty ?? word).review === 'corrected' ||
  replacedWords.some(({ id, text }) => id === word.id && text !== word.text);

function getReviewedCertainty(isConfirmed: boolean): WordCertainty {
  return { review: isConfirmed ? 'confirmed' : 'corrected', confidence: 1, wrongCharacters: 0 };
}

function combineCertainty(words: Word[]): WordCertainty {
  return {
    review: 'unreviewed',
    confidence: Math.min(...words.map(({ confidence }) => confidence)),
    wrongCharacters: sum(words.map(({ wrongCharacters }) => wrongCharacters)),
  };
}

/** Joining "ꝓ" (expanded to "pro") and "pter" gives "propter". */
function combineExpansions(draft: DraftWord): string | undefined {
  const words = draft.primarySources.filter(({ text, expansion }) => expansion ?? draft.text.includes(text));
  if (!words.some(({ expansion }) => expansion)) return undefined;
  return words.map(({ text, expansion }) => expansion ?? text).join('');
}

const createDraft = (text: string, source: Word): DraftWord => ({
  text,
  box: source.box,
  sources: [source],
  primarySources: [source],
});

function alignDrafts(oldWords: Word[], texts: string[]): DraftWord[] {
  const drafts: DraftWord[] = [];
  let nextIndex = 0;
  const copyUnchangedWords = (endIndex: number): void => {
    drafts.push(...oldWords.slice(nextIndex, endIndex).map((word) => createDraft(word.text, word)));
  };
  const oldTexts = oldWords.map(({ text }) => text);
  for (const { a, b } of diffSequences(oldTexts, texts)) {
    copyUnchangedWords(a.from);
    drafts.push(...distributeCharacters(oldWords.slice(a.from, a.to), texts.slice(b.from, b.to)));
    nextIndex = a.to;
  }
  copyUnchangedWords(oldWords.length);
  followReorderedWords(oldWords, drafts);
  return drafts;
}

/** The alignment sees a word that changed its position as deleted and inserted. Its annotations go with its text. */
function followReorderedWords(oldWords: Word[], drafts: DraftWord[]): void {
  const keepsText = (draft: DraftWord): boolean => draft.sources.some(({ text }) => text === draft.text);
  for (const word of oldWords.filter(({ mark, expansion }) => mark ?? expansion)) {
    if (drafts.some((draft) => draft.text === word.text && draft.sources.includes(word))) continue;
    const destination = drafts.find((draft) => draft.text === word.text && !keepsText(draft));
    if (!destination) continue;
    for (const draft of drafts) {
      draft.sources = draft.sources.filter((source) => source !== word);
      draft.primarySources = draft.primarySources.filter((source) => source !== word);
    }
    destination.sources = [word];
    destination.primarySources = [word];
  }
}

/** Aligns the characters of `oldWords` with those of `texts`, and gives each new word the boxes of its characters. */
function distributeCharacters(oldWords: Word[], texts: string[]): DraftWord[] {
  if (correspondByIndex(oldWords, texts)) return texts.map((text, index) => createDraft(text, oldWords[index]));
  const drafts = texts.map((text): DraftWord => ({ text, sources: [], primarySources: [] }));
  if (oldWords.length === 0 || texts.length === 0) return drafts;
  const oldCharacters = oldWords.flatMap((word) =>
    splitGraphemes(word.text).map((value, index, { length }) => {
      const width = word.box.width / length;
      return { value, word, box: { ...word.box, x: word.box.x + index * width, width } };
    }),
  );
  const newCharacters = drafts.flatMap((draft) => splitGraphemes(draft.text).map((value) => ({ value, draft })));
  const [oldValues, newValues] = [oldCharacters, newCharacters].map((list) => list.map(({ value }) => value));
  const matchCounts = new Map(oldWords.map((word) => [word, new Map<DraftWord, number>()]));
  let draft = drafts[0];
  for (const [oldIndex, newIndex] of alignSequences(oldValues, newValues)) {
    if (newIndex >= 0) draft = newCharacters[newIndex].draft;
    if (oldIndex < 0) continue;
    const { word, box } = oldCharacters[oldIndex];
    draft.box = unionBoxes([draft.box ?? box, box]);
    // A word none of whose characters is kept or replaced was deleted, and passes nothing on.
    if (newIndex < 0) continue;
    if (!draft.sources.includes(word)) draft.sources.push(word);
    const counts = matchCounts.get(word) as Map<DraftWord, number>;
    counts.set(draft, (counts.get(draft) ?? 0) + 1);
  }
  for (const [word, counts] of matchCounts) maxBy([...counts], ([, count]) => count)?.[0].primarySources.push(word);
  return drafts;
}

/** True for lists of equal length, unless an old word resembles its partner's neighbor more than its partner. */
function correspondByIndex(oldWords: Word[], texts: string[]): boolean {
  const isShifted = ({ text }: Word, index: number): boolean => {
    const [previous, own, next] = [index - 1, index, index + 1].map((other) =>
      computeTextSimilarity(text, texts[other] ?? ''),
    );
    return own < MIN_SIMILARITY && Math.max(previous, next) >= MIN_SIMILARITY;
  };
  return oldWords.length === texts.length && !oldWords.some(isShifted);
}

/** Each run of inserted words fills the gap between its neighbors, or extends the line at either end. */
function positionInsertions(drafts: DraftWord[], bounds: { previousBox?: Box; nextBox?: Box; lineBox: Box }): void {
  const { lineBox } = bounds;
  for (let start = 0; start < drafts.length; start++) {
    if (drafts[start].box) continue;
    const end = drafts.findIndex((draft, index) => index > start && draft.box);
    const run = drafts.slice(start, end < 0 ? undefined : end);
    const previousBox = drafts[start - 1]?.box ?? bounds.previousBox;
    const nextBox = drafts[end]?.box ?? bounds.nextBox;
    const { y, height } = previousBox ?? nextBox ?? lineBox;
    const characterCount = run.map(({ text }) => text).join(' ').length;
    const estimatedWidth = CHARACTER_WIDTH * height * characterCount;
    const startX = previousBox ? getRight(previousBox) : Math.min(lineBox.x, (nextBox?.x ?? Infinity) - estimatedWidth);
    const endX = nextBox ? nextBox.x : Math.max(getRight(lineBox), previousBox ? startX + estimatedWidth : -Infinity);
    const width = Math.max(endX - startX, previousBox && nextBox ? CHARACTER_WIDTH * height : 0);
    let x = (startX + endX - width) / 2;
    for (const draft of run) {
      draft.box = { x, y, width: (width * draft.text.length) / characterCount, height };
      x += (width * (draft.text.length + 1)) / characterCount;
    }
  }
}
