// SQL for the append-only `edits` table.
import { and, eq, gt, lte, max, sql } from 'drizzle-orm';
import { preparePerStore, type Store } from './database.ts';
import { edits } from './schema.ts';

export type StoredEdit = typeof edits.$inferSelect;

/** Returns the new entry's id. */
export const appendEdit = (store: Store, edit: typeof edits.$inferInsert): number =>
  Number(store.insert(edits).values(edit).run().lastInsertRowid);

const selectEditById = preparePerStore((store) =>
  store
    .select()
    .from(edits)
    .where(eq(edits.id, sql.placeholder('id'))),
);

export const getEdit = (store: Store, id: number): StoredEdit => selectEditById(store).get({ id }) as StoredEdit;

/** The canvas's entries with `afterId < id <= lastId`, in ascending order. */
export function listCanvasEdits(
  store: Store,
  canvasId: number,
  afterId = 0,
  lastId = Number.MAX_SAFE_INTEGER,
): StoredEdit[] {
  const isInRange = and(eq(edits.canvas, canvasId), gt(edits.id, afterId), lte(edits.id, lastId));
  return store.select().from(edits).where(isInRange).orderBy(edits.id).all();
}

export const hasBatch = (store: Store, batch: string): boolean =>
  store.select({ id: edits.id }).from(edits).where(eq(edits.batch, batch)).get() !== undefined;

export function listBatchEdits(store: Store, documentId: number, batch: string): StoredEdit[] {
  const rows = store.select().from(edits).where(eq(edits.batch, batch)).orderBy(edits.id).all();
  return rows.filter((row) => row.document === documentId);
}

const selectLastEditId = preparePerStore((store) =>
  store
    .select({ id: max(edits.id) })
    .from(edits)
    .where(eq(edits.canvas, sql.placeholder('canvasId'))),
);

/** 0 for a canvas without edits. */
export const getLastEditId = (store: Store, canvasId: number): number =>
  selectLastEditId(store).get({ canvasId })?.id ?? 0;
