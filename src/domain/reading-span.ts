// An alternative reading of a word also covers its neighbors if it lacks the space between them: "hodie" for "ho".
import { computeEditDistance } from '../text/align.ts';
import { type AlternativeReading, getLineText, type LineReading, type WordReading } from './reading.ts';

/** How many words before and after its own word a reading replaces. */
export interface ReadingSpan {
  before: number;
  after: number;
  /** The machine's text for all of these words. */
  text: string;
}

export interface OfferedReading extends AlternativeReading {
  /** Absent if the reading covers only its own word. */
  span?: ReadingSpan;
}

const MAX_NEIGHBOR_COUNT = 3;

/** The readings of `word`, which is one of `line.words`, with their spans. */
export function listOfferedReadings(line: LineReading, word: WordReading): OfferedReading[] {
  const index = line.words.indexOf(word);
  return word.readings.map((reading) => ({ ...reading, span: findReadingSpan(line.words, index, reading.value) }));
}

/**
 * Returns the span of the reading `value` of `words[index]`, or undefined if it covers only that word.
 * The span is the range of words whose characters are nearest to the reading's, and the shortest of several such.
 */
export function findReadingSpan(words: { text: string }[], index: number, value: string): ReadingSpan | undefined {
  const characters = value.replaceAll(' ', '');
  if (characters.length <= words[index].text.length && !isJoinOfNeighbors(words, index, value)) return undefined;
  let best = { span: { before: 0, after: 0 }, cost: Infinity };
  for (let before = 0; before <= Math.min(MAX_NEIGHBOR_COUNT, index); before++) {
    for (let after = 0; after <= Math.min(MAX_NEIGHBOR_COUNT, words.length - 1 - index); after++) {
      const texts = words.slice(index - before, index + after + 1).map(({ text }) => text);
      const cost = computeEditDistance(characters, texts.join('')) + computeTieBreak(texts, before, after, characters);
      if (cost < best.cost) best = { span: { before, after }, cost };
    }
  }
  const { before, after } = best.span;
  if (before + after === 0) return undefined;
  return { before, after, text: getLineText({ words: words.slice(index - before, index + after + 1) }) };
}

/** The reading omits the word and both of its spaces. */
const isJoinOfNeighbors = (words: { text: string }[], index: number, value: string): boolean =>
  index > 0 && index < words.length - 1 && value === words[index - 1].text + words[index + 1].text;

/** Less than one edit in magnitude: favors a neighbor that the reading contains literally, and penalizes any other. */
function computeTieBreak(texts: string[], before: number, after: number, characters: string): number {
  const scoreSide = (count: number, isContained: boolean): number => (count > 0 && isContained ? -0.1 : 0.1 * count);
  return (
    scoreSide(before, characters.startsWith(texts.slice(0, before).join(''))) +
    scoreSide(after, characters.endsWith(texts.slice(texts.length - after).join('')))
  );
}
