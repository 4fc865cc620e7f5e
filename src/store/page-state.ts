// Loads the state of a page: its newest replay checkpoint, and the edits after it.
import { and, desc, eq, gte, notInArray } from 'drizzle-orm';
import type { DeriveId } from '../editing/id-registry.ts';
import { getVisibleRegions, type PageState, type Region } from '../editing/page-elements.ts';
import {
  type ReadingRef,
  type ReplayContext,
  type ReplayResult,
  replayEdits,
  switchReading,
} from '../editing/replay.ts';
import { getActiveEdits } from '../editing/undo-rules.ts';
import { allocateIds } from './annotation-ids.ts';
import { type StoredCanvas, toPublishedCanvas } from './canvases.ts';
import type { Store } from './database.ts';
import { listCanvasEdits, type StoredEdit } from './edit-log.ts';
import { loadMachineRegions } from './readings.ts';
import { canvases, derivedIds, replayCheckpoints, stalePages } from './schema.ts';

/** A checkpoint is saved when this many log entries follow the newest one, which bounds the cost of an edit. */
const CHECKPOINT_INTERVAL = 40;
/** An undo of an edit that precedes all of a page's checkpoints replays the whole log once. */
const MAX_CHECKPOINTS_PER_PAGE = 4;

/** A canvas that has a reading. */
export type ReadCanvas = StoredCanvas & { reading: number };

/** `saveCheckpoint` saves one if it is due, and requires a write transaction. */
export function loadPageState(store: Store, canvas: ReadCanvas, options: { saveCheckpoint: boolean }): PageState {
  const context = createReplayContext(store, canvas);
  const checkpoint = selectCheckpoints(store, canvas.id).limit(1).get();
  const log = listCanvasEdits(store, canvas.id, checkpoint?.lastEdit);
  const result = replayLog(checkpoint?.result, log, context);
  const startReading = checkpoint?.result.reading ?? log[0]?.reading;
  if (options.saveCheckpoint && result && (log.length >= CHECKPOINT_INTERVAL || result.reading !== startReading)) {
    saveCheckpoint(store, canvas.id, log[log.length - 1].id, result);
  }
  const { width, height } = toPublishedCanvas(canvas);
  return switchReading(result, { reading: canvas.reading, size: { width, height } }, context).state;
}

/** The regions as they are published now. Empty for a canvas that has not been read. */
export function loadPublishedRegions(store: Store, canvas: StoredCanvas): Region[] {
  if (canvas.reading === null) return [];
  return getVisibleRegions(loadPageState(store, canvas as ReadCanvas, { saveCheckpoint: false }));
}

/** The state that the page had on an earlier reading, when `log` was its whole edit log. */
export function loadPastPageState(
  store: Store,
  canvas: StoredCanvas,
  reading: ReadingRef,
  log: StoredEdit[],
): PageState {
  const context = createReplayContext(store, canvas);
  return switchReading(replayLog(undefined, log, context), reading, context).state;
}

/** Must be called when edit `editId` is undone or redone. */
export function deleteCheckpointsFromEdit(store: Store, canvasId: number, editId: number): void {
  const isAffected = and(eq(replayCheckpoints.canvas, canvasId), gte(replayCheckpoints.lastEdit, editId));
  store.delete(replayCheckpoints).where(isAffected).run();
}

/** Allocates from `canvas.serial` for a key that the page has not used before. */
export function createIdDeriver(store: Store, canvas: StoredCanvas): DeriveId {
  return (key) => {
    const hasKey = and(eq(derivedIds.canvas, canvas.id), eq(derivedIds.key, key));
    const row = store.select().from(derivedIds).where(hasKey).get();
    if (row) return row.annotation;
    const annotation = allocateIds(canvas);
    store.insert(derivedIds).values({ canvas: canvas.id, key, annotation }).run();
    store.update(canvases).set({ serial: canvas.serial }).where(eq(canvases.id, canvas.id)).run();
    return annotation;
  };
}

/** The canvases whose annotations a migration has marked for deriving again. */
export const listStaleCanvasIds = (store: Store): number[] =>
  store
    .select()
    .from(stalePages)
    .all()
    .map(({ canvas }) => canvas);

/** Returns false if the canvas was not marked, for example because another process has just derived it. */
export const clearStaleMark = (store: Store, canvasId: number): boolean =>
  store.delete(stalePages).where(eq(stalePages.canvas, canvasId)).run().changes > 0;

const createReplayContext = (store: Store, canvas: StoredCanvas): ReplayContext => ({
  loadRegions: (readingId) => loadMachineRegions(store, readingId),
  deriveId: createIdDeriver(store, canvas),
});

function replayLog(
  start: ReplayResult | undefined,
  log: StoredEdit[],
  context: ReplayContext,
): ReplayResult | undefined {
  const edits = getActiveEdits(log).map((edit) => ({ ...edit, firstReservedId: edit.spare }));
  return replayEdits(start, edits, context);
}

const selectCheckpoints = (store: Store, canvasId: number) =>
  store
    .select()
    .from(replayCheckpoints)
    .where(eq(replayCheckpoints.canvas, canvasId))
    .orderBy(desc(replayCheckpoints.lastEdit));

function saveCheckpoint(store: Store, canvasId: number, lastEdit: number, result: ReplayResult): void {
  store.insert(replayCheckpoints).values({ canvas: canvasId, lastEdit, result }).run();
  const isOnCanvas = eq(replayCheckpoints.canvas, canvasId);
  const newest = store
    .select({ lastEdit: replayCheckpoints.lastEdit })
    .from(replayCheckpoints)
    .where(isOnCanvas)
    .orderBy(desc(replayCheckpoints.lastEdit))
    .limit(MAX_CHECKPOINTS_PER_PAGE);
  store
    .delete(replayCheckpoints)
    .where(and(isOnCanvas, notInArray(replayCheckpoints.lastEdit, newest)))
    .run();
}
