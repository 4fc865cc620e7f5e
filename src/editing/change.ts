// The changes that the edit log stores as JSON. Their keys must not be renamed.
import type { ElementRef, Line, LineRef, Word } from './page-elements.ts';

/** A word that a change replaces. Release 1.0.0 did not record `text`. */
export interface TargetRef extends ElementRef {
  text?: string;
}

/** Replaces consecutive words of a line. Either list may be empty. */
export interface WordsChange {
  type: 'words';
  line: LineRef;
  targets: TargetRef[];
  words: Word[];
}

/** Replaces a whole line, or deletes it if `line` has no words. With `drawn`, adds a line. */
export interface LineChange {
  type: 'line';
  line: Line;
  targets: TargetRef[];
  drawn?: boolean;
}

/** Moves a line next to another line or, with `regions`, a region next to another region. */
export interface MoveChange {
  type: 'move';
  what: ElementRef;
  side: 'before' | 'after';
  to: ElementRef;
  regions: boolean;
}

/** Deletes an unread region. */
export interface DismissChange {
  type: 'dismiss';
  what: ElementRef;
}

export type Change = WordsChange | LineChange | MoveChange | DismissChange;

/** The number of annotation ids to reserve for a line and a region that applying the change may have to create. */
export const countReservedIds = (change: Change): number => ('targets' in change ? 2 : 0);

/** The elements that the change removes, creates, rewrites or moves. */
export function getAffectedElements(change: Change): ElementRef[] {
  switch (change.type) {
    case 'words':
      return [...change.targets, ...change.words];
    case 'line':
      return [...change.targets, change.line, ...change.line.words];
    case 'move':
    case 'dismiss':
      return [change.what];
  }
}

export const getAffectedIds = (change: Change): number[] => getAffectedElements(change).map(({ id }) => id);

/** The line whose text the change rewrites, if any. */
export const getChangedLineId = (change: Change): number | undefined => ('line' in change ? change.line.id : undefined);
