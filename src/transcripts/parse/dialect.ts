import type { Element } from '@xmldom/xmldom';
import type { Transcript, WordAttributes } from '../../domain/transcript.ts';
import type { Point } from '../../geometry/box.ts';

/** Counts one item that the transcript cannot hold. `description` is a singular noun phrase. */
export type ReportOmission = (description: string) => void;

/** A mark or an expansion on a range of a line's text, in UTF-16 code units. */
export interface TextTag extends WordAttributes {
  /** The file's name for it. */
  name: string;
  offset: number;
  length: number;
}

export interface TaggedText {
  text: string;
  tags: TextTag[];
}

/** Reads the facts that ALTO and PAGE store differently. */
export interface Dialect {
  header: Pick<Transcript, 'width' | 'height' | 'isInPixels' | 'imageName'>;
  /** The elements that contain lines, in reading order. */
  blocks: Element[];
  /** In reading order. */
  getLines(block: Element): Element[];
  getId(element: Element): string | undefined;
  /** The file's name for the kind of block or line, or empty. */
  getType(element: Element): string;
  /** Fewer than 3 points if there is none. */
  getOutline(element: Element): Point[];
  /** Fewer than 2 points if there is none. */
  getBaseline(line: Element): Point[];
  getText(line: Element): TaggedText;
}

/** A stable sort by keys that are compared element by element. An undefined element sorts last. */
export function sortByKeys<T>(items: T[], getKeys: (item: T) => (number | undefined)[]): T[] {
  const keyed = items.map((item) => ({ item, keys: getKeys(item).map((key) => key ?? Number.MAX_SAFE_INTEGER) }));
  return keyed
    .sort((a, b) => a.keys.map((key, i) => key - b.keys[i]).find((difference) => difference !== 0) ?? 0)
    .map(({ item }) => item);
}
