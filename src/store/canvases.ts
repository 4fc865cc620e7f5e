// Reads the rows of `canvases`. `canvas-sources.ts` and `queue.ts` write them.
import { and, count, eq, isNotNull, isNull, type Placeholder, type SQL, sql } from 'drizzle-orm';
import { Fault } from '../domain/errors.ts';
import type { CharacterConfusions, Flag } from '../domain/reading.ts';
import type { Settings } from '../domain/settings.ts';
import type { SourceCanvas } from '../domain/source.ts';
import type { Size } from '../geometry/box.ts';
import { preparePerStore, type Store } from './database.ts';
import { canvases, readings } from './schema.ts';

export type StoredCanvas = typeof canvases.$inferSelect;
export type CanvasStatus = StoredCanvas['status'];

const DOCUMENT_ID = sql.placeholder('documentId');

/** Matches the canvases of a document that its source still has. */
export const whereCanvasInSource = (documentId: number | Placeholder): SQL | undefined =>
  and(eq(canvases.document, documentId), isNotNull(canvases.number));

/** A canvas as it is published: with its current label, and the size that its annotations were made for. */
export const toPublishedCanvas = (row: Pick<StoredCanvas, 'label' | 'source' | 'measured'>): SourceCanvas => ({
  ...(row.measured ?? row.source),
  label: row.label,
});

const getCanvasByNumberQuery = preparePerStore((store) =>
  store
    .select()
    .from(canvases)
    .where(and(eq(canvases.document, DOCUMENT_ID), eq(canvases.number, sql.placeholder('pageNumber')))),
);

export function findCanvas(store: Store, document: { id: number; label: string }, pageNumber: number): StoredCanvas {
  const canvas = getCanvasByNumberQuery(store).get({ documentId: document.id, pageNumber });
  if (!canvas) throw new Fault('missing', `"${document.label}" has no page ${pageNumber}. Pages are numbered from 1.`);
  return canvas;
}

export type CanvasState = Size &
  Pick<StoredCanvas, 'number' | 'label' | 'status' | 'error' | 'skipReason' | 'tally' | 'warnings' | 'reading'> & {
    /** Those of the published reading, if there is one. */
    flags: Flag[] | null;
    model: string | null;
  };

const getCanvasStatesQuery = preparePerStore((store) => {
  const { number, label, status, error, skipReason, tally, warnings, reading, measured, source } = canvases;
  const selectDimension = (name: keyof Size): SQL<number> => sql`coalesce(${measured}, ${source}) ->> ${name}`;
  const size = { width: selectDimension('width'), height: selectDimension('height') };
  return store
    .select({
      number,
      label,
      status,
      error,
      skipReason,
      tally,
      warnings,
      reading,
      flags: readings.flags,
      model: readings.model,
      ...size,
    })
    .from(canvases)
    .leftJoin(readings, eq(readings.id, reading))
    .where(whereCanvasInSource(DOCUMENT_ID))
    .orderBy(number);
});

export const listCanvasStates = (store: Store, documentId: number): CanvasState[] =>
  getCanvasStatesQuery(store).all({ documentId });

/** The number of pages in each status. */
export type Progress = Record<CanvasStatus, number>;

const getStatusCountsQuery = preparePerStore((store) =>
  store
    .select({ status: canvases.status, pageCount: count() })
    .from(canvases)
    .where(eq(canvases.document, DOCUMENT_ID))
    .groupBy(canvases.status),
);

const getRemovedCountQuery = preparePerStore((store) =>
  store
    .select({ pageCount: count() })
    .from(canvases)
    .where(and(eq(canvases.document, DOCUMENT_ID), isNull(canvases.number))),
);

/** The number of stored canvases that the source no longer has. */
export const countRemovedCanvases = (store: Store, documentId: number): number =>
  getRemovedCountQuery(store).all({ documentId })[0].pageCount;

export function getProgress(store: Store, documentId: number): Progress {
  const progress: Progress = { queued: 0, reading: 0, done: 0, failed: 0, skipped: 0 };
  for (const { status, pageCount } of getStatusCountsQuery(store).all({ documentId })) progress[status] = pageCount;
  // Removed canvases are all `skipped`. Subtracting them lets each query be answered from an index alone.
  progress.skipped -= countRemovedCanvases(store, documentId);
  return progress;
}

/** One table for each page that has been read. */
export function listCharacterConfusions(store: Store, documentId: number): CharacterConfusions[] {
  const rows = store
    .select({ confusions: readings.letters })
    .from(canvases)
    .innerJoin(readings, eq(readings.id, canvases.reading))
    .where(whereCanvasInSource(documentId))
    .all();
  return rows.map((row) => row.confusions);
}

/** The flags of the canvas's published reading. */
export function getReadingFlags(store: Store, { reading }: Pick<StoredCanvas, 'reading'>): Flag[] {
  if (reading === null) return [];
  return store.select({ flags: readings.flags }).from(readings).where(eq(readings.id, reading)).get()?.flags ?? [];
}

/** The settings of the canvas's published reading, if it has one. */
export function getReadingSettings(store: Store, { reading }: Pick<StoredCanvas, 'reading'>): Settings | undefined {
  if (reading === null) return undefined;
  return store.select({ settings: readings.settings }).from(readings).where(eq(readings.id, reading)).get()?.settings;
}
