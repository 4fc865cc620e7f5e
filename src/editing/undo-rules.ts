// The log is append-only: an undo is an entry that names the entry it reverts, and a redo is the undo of an undo.
import { Fault } from '../domain/errors.ts';
import { type Change, getAffectedElements, getAffectedIds, getChangedLineId } from './change.ts';
import { isSameElement } from './element-lookup.ts';

export interface UndoLink {
  id: number;
  undoes: number | null;
}

export interface LoggedEdit extends UndoLink {
  batch: string;
  author: string;
  before: string;
  after: string;
  reading: number;
  change: Change;
}

/** `log` must be in ascending order and reach to the end of the log, or to the position of interest. */
export function findUndoneIds(log: UndoLink[]): Set<number> {
  const undoneIds = new Set<number>();
  for (const { id, undoes } of log.toReversed()) if (undoes !== null && !undoneIds.has(id)) undoneIds.add(undoes);
  return undoneIds;
}

/** The entries that replay applies: those that are neither an undo nor undone. */
export function getActiveEdits<T extends UndoLink>(log: T[]): T[] {
  const undoneIds = findUndoneIds(log);
  return log.filter((edit) => edit.undoes === null && !undoneIds.has(edit.id));
}

/** Follows `undoes` to the original edit. `isUndo` is true if `edit` deactivates it, and false for itself or a redo. */
export function resolveOriginal<T extends UndoLink>(
  edit: T,
  getEdit: (id: number) => T,
): { original: T; isUndo: boolean } {
  let original = edit;
  let isUndo = false;
  for (; original.undoes !== null; isUndo = !isUndo) original = getEdit(original.undoes);
  return { original, isUndo };
}

/**
 * Throws if reverting `batch` (its entries on one page) would invalidate other edits.
 * `log` holds the page's entries from the batch's first original edit onwards.
 */
export function assertUndoable(batch: LoggedEdit[], log: LoggedEdit[], getEdit: (id: number) => LoggedEdit): void {
  const [first] = batch;
  const undoneIds = findUndoneIds(log);
  if (undoneIds.has(first.id)) throw new Fault('conflict', `Batch ${first.batch} has already been undone.`);
  const { original, isUndo: isRedo } = resolveOriginal(first, getEdit);
  const action = `Cannot ${isRedo ? 'redo' : 'undo'} batch ${original.batch}`;
  const overlapsBatch = createOverlapTest(batch);
  const isRelated = (edit: LoggedEdit): boolean => edit.batch !== original.batch && overlapsBatch(edit);

  const dependent = getActiveEdits(log).findLast((edit) => edit.id > original.id && isRelated(edit));
  if (dependent) {
    const { author, before, after, batch: dependentBatch } = dependent;
    const cause = `${author} later edited the same text ("${before}" to "${after}") in batch ${dependentBatch}`;
    throw new Fault('conflict', `${action}: ${cause}. Undo that batch first.`);
  }
  if (!isRedo) return;
  const dependency = log
    .filter((edit) => edit.id > first.id && !undoneIds.has(edit.id))
    .map((edit) => resolveOriginal(edit, getEdit))
    .find((entry) => entry.isUndo && entry.original.id < original.id && isRelated(entry.original))?.original;
  if (dependency) {
    const cause = `it depends on batch ${dependency.batch} ("${dependency.after}"), which is undone`;
    throw new Fault('conflict', `${action}: ${cause}. Redo that batch first.`);
  }
}

function createOverlapTest(batch: LoggedEdit[]): (edit: LoggedEdit) => boolean {
  const elements = batch.flatMap(({ change }) => getAffectedElements(change));
  const affectedIds = new Set(elements.map(({ id }) => id));
  const changedLineIds = new Set(batch.map(({ change }) => getChangedLineId(change)));
  const rewrittenLineIds = new Set(batch.flatMap(({ change }) => (change.type === 'line' ? change.line.id : [])));
  return ({ change, reading }) => {
    if (getAffectedIds(change).some((id) => affectedIds.has(id))) return true;
    if (!('line' in change)) return false;
    // A change of a whole line also decides which words are absent from it.
    if ((change.type === 'line' ? changedLineIds : rewrittenLineIds).has(change.line.id)) return true;
    // Two readings may have different ids for the same word.
    return reading !== batch[0].reading && change.targets.some((a) => elements.some((b) => isSameElement(a, b)));
  };
}
