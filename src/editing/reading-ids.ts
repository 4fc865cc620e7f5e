import { getLineText, type RegionReading } from '../domain/reading.ts';
import { type Box, type Size, scaleBox } from '../geometry/box.ts';
import { type MatchableElement, matchElements } from './id-matching.ts';
import { getLines, getWords, type Region } from './page-elements.ts';

/** A region, line or word, with or without an id. */
interface ReadingElement {
  box: Box;
  text?: string;
  words?: { text: string }[];
}

/** Maps each region, line and word of a new reading that matches one of the previous reading to that one's id. */
export function inheritIds(
  previous: { regions: Region[]; size: Size },
  next: { regions: RegionReading[]; size: Size },
): Map<ReadingElement, number> {
  const toMatchable = (elements: ReadingElement[], size: Size): MatchableElement[] =>
    elements.map(({ box, text, words = [] }) => ({
      box: scaleBox(box, size, next.size),
      text: text ?? getLineText({ words }),
    }));
  const inheritedIds = new Map<ReadingElement, number>();
  const matchLevel = (oldElements: (ReadingElement & { id: number })[], newElements: ReadingElement[]): void => {
    const matching = matchElements(toMatchable(oldElements, previous.size), toMatchable(newElements, next.size));
    for (const [newIndex, oldIndex] of matching.predecessorIndexes.entries()) {
      if (oldIndex >= 0) inheritedIds.set(newElements[newIndex], oldElements[oldIndex].id);
    }
  };
  const nextLines = next.regions.flatMap((region) => region.lines);
  matchLevel(previous.regions, next.regions);
  matchLevel(getLines(previous.regions), nextLines);
  matchLevel(
    getWords(previous.regions),
    nextLines.flatMap((line) => line.words),
  );
  return inheritedIds;
}
