import type { Box, Point } from '../geometry/box.ts';
import type { Rotation } from '../geometry/rotation.ts';
import type { Flag, LineReading, RegionType, WordReading } from './reading.ts';
import type { SourceCanvas } from './source.ts';

export const GRANULARITIES = ['block', 'line', 'word'] as const;
export type Granularity = (typeof GRANULARITIES)[number];

/** Only a word can be `illegible`: a person could not verify its text. The store keeps the index, so only append. */
export const REVIEW_STATES = ['unreviewed', 'confirmed', 'corrected', 'illegible'] as const;
export type ReviewState = (typeof REVIEW_STATES)[number];

/** A word cannot be read (`illegible`), was struck out by the scribe (`deleted`), or was added by the editor (`supplied`). */
export const MARKS = ['illegible', 'deleted', 'supplied'] as const;
export type Mark = (typeof MARKS)[number];

/** Whether a line's text is what its image shows, which training requires. */
export const isTrainableLine = (line: { flags: Flag[] }, words: { flags: Flag[]; mark?: Mark }[]): boolean =>
  [line, ...words].every(({ flags }) => !flags.includes('unplaced')) &&
  words.every(({ mark }) => mark !== 'illegible' && mark !== 'supplied');

/** The optional fields of an annotation. They are stored as JSON in `annotations.particulars`. */
export interface AnnotationAttributes {
  regionType?: RegionType;
  /** For a line or region: the expected fraction of wrong characters. */
  characterErrorRate?: number;
  baseline?: Point[];
  outline?: Point[];
  /** For a line or word that is not horizontal. */
  turn?: Rotation;
  reviewer?: string;
  mark?: Mark;
  /** What an abbreviation stands for. */
  expansion?: string;
}

/** A published region, line or word. */
export interface Annotation extends AnnotationAttributes {
  id: string;
  document: string;
  page: number;
  canvas: SourceCanvas;
  granularity: Granularity;
  /** The line of a word, or the region of a line. */
  parent?: string;
  text: string;
  /** For a line or word: a BCP 47 tag, if the language was detected or requested. */
  language?: string;
  box: Box;
  confidence: number;
  /** For a word. */
  agreement?: number;
  flags: Flag[];
  review: ReviewState;
  model: { name: string; hash: string };
  created: Date;
  modified: Date;
  /** Changes whenever any other field does. */
  revision: string;
  /** The machine's reading at this position, regardless of edits. */
  machine?: { line: LineReading; word?: WordReading };
}

export type AnnotationNode = Annotation & { parts: AnnotationNode[] };

/** A page's annotations as regions, whose parts are lines, whose parts are words. */
export function buildAnnotationTree(annotations: Annotation[]): AnnotationNode[] {
  const byId = new Map(annotations.map((item): [string, AnnotationNode] => [item.id, { ...item, parts: [] }]));
  for (const item of byId.values()) byId.get(item.parent ?? '')?.parts.push(item);
  return [...byId.values()].filter((item) => item.granularity === 'block');
}
