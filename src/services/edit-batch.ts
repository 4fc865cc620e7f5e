// A batch is a set of edits that are made, and undone, in one transaction.
import { Fault } from '../domain/errors.ts';
import { applyEdit } from '../editing/apply/apply-edit.ts';
import { countReservedIds } from '../editing/change.ts';
import type { EditablePage } from '../editing/import/merge-types.ts';
import { getLines } from '../editing/page-elements.ts';
import { createLimitCheck } from '../editing/page-limits.ts';
import { assertUndoable, resolveOriginal } from '../editing/undo-rules.ts';
import { allocateIds } from '../store/annotation-ids.ts';
import { getStoredCanvas } from '../store/canvas-sources.ts';
import type { StoredCanvas } from '../store/canvases.ts';
import { type Store, withWriteTransaction } from '../store/database.ts';
import type { StoredDocument } from '../store/documents.ts';
import { appendEdit, getEdit, hasBatch, listBatchEdits, listCanvasEdits, type StoredEdit } from '../store/edit-log.ts';
import { createIdDeriver, deleteCheckpointsFromEdit, loadPageState, type ReadCanvas } from '../store/page-state.ts';
import { generateKey } from '../util/keys.ts';
import { publishPage } from './page-publishing.ts';

const BATCH_KEY_LENGTH = 12;

export interface EditAuthor {
  author: string;
  /** The words were sampled at random, to measure the error rate. */
  audit?: boolean;
  /** The batch's key, if the client chooses it. A key that exists makes the request a no-op, so it can be retried. */
  key?: string;
}

export interface BatchPage extends EditablePage {
  storedCanvas: ReadCanvas;
}

export interface BatchResult {
  /** The key by which the edits can be undone. */
  batch: string;
  /** The annotations that are new or changed. */
  changedIds: number[];
}

/** Calls `makeEdits` in a transaction, and then publishes the pages on which it recorded entries. */
export function withEditBatch(
  store: Store,
  { author, audit = false, key: batch = generateKey(BATCH_KEY_LENGTH) }: EditAuthor,
  makeEdits: (openPage: (canvasId: number) => BatchPage) => void,
): BatchResult & { editCount: number } {
  return withWriteTransaction(store, () => {
    if (hasBatch(store, batch)) return { batch, changedIds: [], editCount: 0 };
    const pages = new Map<number, BatchPage>();
    const editedPages = new Set<BatchPage>();
    let editCount = 0;
    const openPage = (canvasId: number): BatchPage => {
      const storedCanvas = getReadCanvas(store, canvasId);
      const state = loadPageState(store, storedCanvas, { saveCheckpoint: true });
      const assertWithinLimits = createLimitCheck(getLines(state.regions), storedCanvas.number);
      const deriveId = createIdDeriver(store, storedCanvas);
      const { document, reading } = storedCanvas;
      const sharedColumns = { batch, author, audit, document, canvas: canvasId, reading, size: state.size };
      const page: BatchPage = {
        storedCanvas,
        state,
        canvas: state.size,
        allocateId: () => allocateIds(storedCanvas),
        recordEntry(entry) {
          const firstReservedId = allocateIds(storedCanvas, countReservedIds(entry.change));
          const id = appendEdit(store, { ...entry, ...sharedColumns, created: new Date(), spare: firstReservedId });
          applyEdit(state, { id, author, firstReservedId, change: entry.change }, deriveId);
          assertWithinLimits(getLines(state.regions));
          editedPages.add(page);
          editCount++;
        },
      };
      return page;
    };
    makeEdits((canvasId) => pages.getOrInsertComputed(canvasId, openPage));
    const changedIds = [...editedPages].flatMap(({ storedCanvas, state }) => publishPage(store, storedCanvas, state));
    return { batch, changedIds, editCount };
  });
}

/** The undo is a batch too, and undoing it redoes the first. */
export function undoBatch(
  store: Store,
  document: StoredDocument,
  batch: string,
  author: string,
  key = generateKey(BATCH_KEY_LENGTH),
): BatchResult {
  return withWriteTransaction(store, () => {
    if (hasBatch(store, key)) return { batch: key, changedIds: [] };
    const batchEdits = listBatchEdits(store, document.id, batch);
    if (batchEdits.length === 0) throw new Fault('missing', `Document "${document.label}" has no batch "${batch}".`);
    const undoColumns = {
      batch: key,
      author,
      created: new Date(),
      kind: 'undo',
      audit: false,
    } as const;
    const loadEdit = (id: number): StoredEdit => getEdit(store, id);
    const changedIds = [...Map.groupBy(batchEdits, (edit) => edit.canvas)].flatMap(([canvasId, pageEdits]) => {
      const firstEditId = resolveOriginal(pageEdits[0], loadEdit).original.id;
      assertUndoable(pageEdits, listCanvasEdits(store, canvasId, firstEditId - 1), loadEdit);
      const canvas = getReadCanvas(store, canvasId);
      const previousState = loadPageState(store, canvas, { saveCheckpoint: false });
      const assertWithinLimits = createLimitCheck(getLines(previousState.regions), canvas.number);
      for (const { id, before, after, ...columns } of pageEdits) {
        appendEdit(store, { ...columns, ...undoColumns, undoes: id, before: after, after: before });
      }
      deleteCheckpointsFromEdit(store, canvasId, firstEditId);
      const state = loadPageState(store, canvas, { saveCheckpoint: true });
      assertWithinLimits(getLines(state.regions));
      return publishPage(store, canvas, state);
    });
    return { batch: undoColumns.batch, changedIds };
  });
}

function getReadCanvas(store: Store, canvasId: number): ReadCanvas {
  const canvas = getStoredCanvas(store, canvasId) as StoredCanvas;
  if (canvas.reading === null) throw new Fault('conflict', `Page ${canvas.number} has not been read. Read it first.`);
  return canvas as ReadCanvas;
}
