import type { Point, Size } from '../geometry/box.ts';
import type { LineShape } from '../geometry/polyline.ts';
import type { Mark } from './annotation.ts';

/** One page of an ALTO or PAGE file, in the file's coordinates. `width` and `height` are 0 if it declares no size. */
export interface Transcript extends Size {
  /** The file's path or URL, for error messages. */
  name: string;
  /** False if the coordinates are in a physical unit, such as 1/1200 inch. */
  isInPixels: boolean;
  /** The base name of the image that the file says it describes. */
  imageName?: string;
  /** In Dubia's own exports: identifies the reading and the edit log position that were exported. */
  version?: string;
  /** In reading order. */
  lines: TranscriptLine[];
  /** In reading order. */
  zones: TranscriptZone[];
  omissions: TranscriptOmission[];
}

export interface TranscriptZone {
  type: string;
  outline: Point[];
}

export interface TranscriptLine extends LineShape {
  /** The XML id of the `TextLine`. */
  id?: string;
  text: string;
  /** The file's name for the kind of line, such as `HeadingLine`, or empty. */
  type: string;
  /** The file's name for the kind of its block, such as `MainZone`, or empty. */
  zone: string;
  /** The index of its block in `zones`. */
  block: number;
  /** Empty if the file gives only a baseline. */
  outline: Point[];
  /** False if `baseline` was estimated from `outline`. */
  hasBaseline: boolean;
  /** By the index of the word in `text`, split at white space. */
  wordAttributes?: Record<number, WordAttributes>;
}

export interface WordAttributes {
  mark?: Mark;
  expansion?: string;
}

/** Content of a file that an import does not store, such as named entities. */
export interface TranscriptOmission {
  /** A singular noun phrase, such as `tag "person"`. */
  description: string;
  count: number;
}
