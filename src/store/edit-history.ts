// Queries over the edit log that describe it to people.
import { and, count, desc, eq, gte, inArray, isNotNull, isNull, lt, ne, sql } from 'drizzle-orm';
import type { Granularity } from '../domain/annotation.ts';
import { getAffectedIds, getChangedLineId } from '../editing/change.ts';
import { describeEdit, type EditDescription } from '../editing/edit-description.ts';
import { findUndoneIds } from '../editing/undo-rules.ts';
import type { Box } from '../geometry/box.ts';
import { decodeId, encodeId, getCanvasId } from './annotation-ids.ts';
import { countRemovedCanvases } from './canvases.ts';
import { type Store, toSqlList } from './database.ts';
import { getEdit, listCanvasEdits, type StoredEdit } from './edit-log.ts';
import { annotations, canvases, edits, notes } from './schema.ts';

export interface HistoryItem extends Pick<StoredEdit, 'id' | 'batch' | 'author' | 'before' | 'after'>, EditDescription {
  created: string;
  /** Null if the source no longer has the page. */
  page: number | null;
  annotation: string;
  granularity: Granularity;
  box: Box;
  undone: boolean;
}

/** A document's edits with an id below `beforeId`, newest first. */
export function listDocumentHistory(store: Store, documentId: number, limit: number, beforeId?: number): HistoryItem[] {
  const isInRange = and(eq(edits.document, documentId), beforeId === undefined ? undefined : lt(edits.id, beforeId));
  return toHistoryItems(store, store.select().from(edits).where(isInRange).orderBy(desc(edits.id)).limit(limit).all());
}

/** The edits that affected an annotation or, for a line, its words; newest first. */
export function listAnnotationHistory(store: Store, annotationId: string): HistoryItem[] {
  const id = decodeId(annotationId);
  const affectsAnnotation = ({ change }: StoredEdit): boolean =>
    getAffectedIds(change).includes(id) || getChangedLineId(change) === id;
  return toHistoryItems(store, listCanvasEdits(store, getCanvasId(id)).filter(affectsAnnotation).reverse());
}

/** `rows` must be newest first. */
function toHistoryItems(store: Store, rows: StoredEdit[]): HistoryItem[] {
  if (rows.length === 0) return [];
  const pages = store
    .select({ id: canvases.id, number: canvases.number })
    .from(canvases)
    .where(inArray(canvases.id, toSqlList(rows.map((row) => row.canvas))))
    .all();
  const pageNumbers = new Map(pages.map(({ id, number }) => [id, number]));
  const undoneIds = loadUndoneIds(store, rows[0].document, rows[rows.length - 1].id);
  return rows.map((row) => {
    const { id, batch, author, granularity, box, before, after } = row;
    return {
      ...{ id, batch, author, granularity, box, before, after },
      ...describeEdit(row, (editId) => getEdit(store, editId)),
      created: row.created.toISOString(),
      page: pageNumbers.get(row.canvas) ?? null,
      annotation: encodeId(row.annotation),
      undone: undoneIds.has(id),
    };
  });
}

/** Complete for the ids from `firstId` on. */
function loadUndoneIds(store: Store, documentId: number, firstId: number): Set<number> {
  const isUndo = and(eq(edits.document, documentId), gte(edits.id, firstId), isNotNull(edits.undoes));
  return findUndoneIds(
    store.select({ id: edits.id, undoes: edits.undoes }).from(edits).where(isUndo).orderBy(edits.id).all(),
  );
}

export function listEditors(store: Store, documentId: number): string[] {
  const rows = store.selectDistinct({ author: edits.author }).from(edits).where(eq(edits.document, documentId)).all();
  return rows.map(({ author }) => author).sort();
}

/**
 * Counts the randomly sampled words that people have checked, each once. A word is right only while it still has the
 * text that it was sampled with, and is not marked illegible.
 */
export function computeAuditCounts(store: Store, documentId: number): { checked: number; wrong: number } {
  const rows = store
    .select({
      id: edits.id,
      annotation: edits.annotation,
      before: edits.before,
      text: annotations.text,
      review: annotations.review,
    })
    .from(edits)
    .leftJoin(annotations, eq(annotations.id, edits.annotation))
    .where(and(eq(edits.document, documentId), sql`${edits.audit}`))
    .orderBy(edits.id)
    .all();
  const undoneIds = rows.length > 0 ? loadUndoneIds(store, documentId, rows[0].id) : new Set();
  const activeRows = rows.filter(({ id }) => !undoneIds.has(id));
  const firstChecks = [...Map.groupBy(activeRows, (row) => row.annotation).values()].map(([row]) => row);
  const wrongWords = firstChecks.filter(({ before, text, review }) => text !== before || review === 'illegible');
  return { checked: firstChecks.length, wrong: wrongWords.length };
}

/** With `onlyRemovedPages`, counts only those on pages that the source no longer has. */
export function countEditsAndNotes(store: Store, documentId: number, onlyRemovedPages = false): number {
  if (onlyRemovedPages && countRemovedCanvases(store, documentId) === 0) return 0;
  const removedCanvasIds = store
    .select({ id: canvases.id })
    .from(canvases)
    .where(and(eq(canvases.document, documentId), isNull(canvases.number)));
  const isInScope = (table: typeof edits | typeof notes) =>
    onlyRemovedPages ? inArray(table.canvas, removedCanvasIds) : eq(table.document, documentId);
  const [editRows] = store
    .select({ count: count() })
    .from(edits)
    .where(and(isInScope(edits), ne(edits.kind, 'undo')))
    .all();
  const [noteRows] = store
    .select({ count: count() })
    .from(notes)
    .where(and(isInScope(notes), isNotNull(notes.content)))
    .all();
  return editRows.count + noteRows.count;
}
