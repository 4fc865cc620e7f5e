// Binds the rows of `canvases`, which own the readings, edits and notes, to the canvases of a source.
import { and, eq, exists, isNotNull, ne, or } from 'drizzle-orm';
import type { SourceCanvas } from '../domain/source.ts';
import { whereIdOnCanvases } from './annotation-ids.ts';
import type { StoredCanvas } from './canvases.ts';
import { createPlaceholders, preparePerStore, type Store } from './database.ts';
import { annotations, canvases, edits, notes } from './schema.ts';

/** All of a document's rows, including those that its source no longer has. */
export const listStoredCanvases = (store: Store, documentId: number): StoredCanvas[] =>
  store.select().from(canvases).where(eq(canvases.document, documentId)).orderBy(canvases.id).all();

export const getStoredCanvas = (store: Store, canvasId: number): StoredCanvas | undefined =>
  store.select().from(canvases).where(eq(canvases.id, canvasId)).get();

/** The rows that have edits or notes and are not `done`: removed from the source, or due to be read again. */
export function listUnsettledEditedCanvases(store: Store, documentId: number): StoredCanvas[] {
  const hasEdits = exists(store.select({ id: edits.id }).from(edits).where(eq(edits.canvas, canvases.id)));
  const hasNotes = exists(store.select({ id: notes.id }).from(notes).where(eq(notes.canvas, canvases.id)));
  const isUnsettled = and(ne(canvases.status, 'done'), isNotNull(canvases.reading));
  return store
    .select()
    .from(canvases)
    .where(and(eq(canvases.document, documentId), isUnsettled, or(hasEdits, hasNotes)))
    .all();
}

/** The columns of a canvas that waits for a request to read it. */
export const getUnreadState = (source: SourceCanvas) =>
  ({
    status: 'skipped',
    owner: null,
    error: source.skip ?? null,
    skipReason: source.skip ? null : 'not-requested',
  }) as const;

const getInsertStatement = preparePerStore((store) =>
  store
    .insert(canvases)
    .values(createPlaceholders('document', 'number', 'sourceKey', 'label', 'status', 'error', 'skipReason', 'source')),
);

/** Returns the new row's id. */
export function insertCanvas(
  store: Store,
  row: Pick<StoredCanvas, 'document' | 'number' | 'sourceKey' | 'source'>,
): number {
  const values = { ...row, ...getUnreadState(row.source), label: row.source.label };
  return Number(getInsertStatement(store).run(values).lastInsertRowid);
}

/**
 * A change of `number` changes the target of the canvas's annotations, or whether they are published at all, so it
 * also updates their modification time.
 */
export function updateCanvas(
  store: Store,
  canvas: Pick<StoredCanvas, 'id' | 'number' | 'modified'>,
  values: Partial<StoredCanvas>,
): void {
  const isRenumbered = values.number !== undefined && values.number !== canvas.number && canvas.modified !== null;
  const modified = isRenumbered ? new Date(Math.max(Date.now(), Number(canvas.modified) + 1)) : undefined;
  store
    .update(canvases)
    .set({ ...values, modified })
    .where(eq(canvases.id, canvas.id))
    .run();
  if (modified && values.number !== null) {
    store.update(annotations).set({ modified }).where(whereIdOnCanvases(annotations.id, canvas.id)).run();
  }
}

/** Frees a row's `sourceKey`, which is unique in its document, for another row. */
export function releaseSourceKey(store: Store, canvasId: number): void {
  store
    .update(canvases)
    .set({ sourceKey: `removed ${canvasId}` })
    .where(eq(canvases.id, canvasId))
    .run();
}

/** Takes a canvas out of its document's pages. Its readings, edits and notes stay. */
export function removeCanvas(store: Store, canvas: StoredCanvas): void {
  updateCanvas(store, canvas, { number: null, status: 'skipped', owner: null });
}
