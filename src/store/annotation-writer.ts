// Writes the published layer: the rows of `annotations` that differ, and tombstones for those that are gone.
import { eq, getTableColumns, inArray, sql } from 'drizzle-orm';
import { GRANULARITIES } from '../domain/annotation.ts';
import { matchElements } from '../editing/id-matching.ts';
import type { PageStatistics } from '../editing/page-statistics.ts';
import { whereIdOnCanvases } from './annotation-ids.ts';
import type { AnnotationRowContent } from './annotation-rows.ts';
import type { StoredCanvas } from './canvases.ts';
import { createPlaceholders, memoizePerStore, type Store, toSqlList } from './database.ts';
import { annotations, canvases, tombstones } from './schema.ts';

export interface AnnotationWriteResult {
  /** The annotations that are new or changed. */
  changedIds: number[];
  /** No annotation was added, removed or moved. */
  isOrderUnchanged: boolean;
}

const getStatements = memoizePerStore((store) => {
  const columnNames = Object.keys(getTableColumns(annotations)) as (keyof typeof annotations.$inferInsert)[];
  return {
    insertRow: store
      .insert(annotations)
      .values(createPlaceholders(...columnNames))
      .prepare(),
    updatePosition: store
      .update(annotations)
      .set({ position: sql`${sql.placeholder('position')}` })
      .where(eq(annotations.id, sql.placeholder('id')))
      .prepare(),
  };
});

/** Makes `rows` the annotations of the canvas, and stores its statistics and its id counter. */
export function writeAnnotations(
  store: Store,
  canvas: StoredCanvas,
  rows: AnnotationRowContent[],
  statistics: PageStatistics,
): AnnotationWriteResult {
  const storedValues = store
    .select({ id: annotations.id, hash: annotations.hash, position: annotations.position })
    .from(annotations)
    .where(whereIdOnCanvases(annotations.id, canvas.id))
    .values() as number[][];
  const storedRows = new Map(storedValues.map(([id, hash, position]) => [id, { hash, position }]));
  const changedRows = rows.filter((row) => storedRows.get(row.id)?.hash !== row.hash);
  const changedIds = changedRows.map(({ id }) => id);
  const removedIds = [...new Set(storedRows.keys()).difference(new Set(rows.map(({ id }) => id)))];
  if (removedIds.length > 0) writeTombstones(store, removedIds, changedRows);
  store
    .delete(tombstones)
    .where(inArray(tombstones.id, toSqlList(changedIds)))
    .run();
  store
    .delete(annotations)
    .where(inArray(annotations.id, toSqlList([...removedIds, ...changedIds])))
    .run();

  const { insertRow, updatePosition } = getStatements(store);
  // Strictly increasing, because it is also the revision, which must not recur after an undo.
  const modified = new Date(Math.max(Date.now(), (canvas.modified?.getTime() ?? 0) + 1));
  for (const row of rows) {
    const storedRow = storedRows.get(row.id);
    if (storedRow?.hash !== row.hash) insertRow.run({ ...row, document: canvas.document, canvas: canvas.id, modified });
    else if (storedRow.position !== row.position) updatePosition.run(row);
  }
  store
    .update(canvases)
    .set({ serial: canvas.serial, annotations: rows.length, tally: statistics, modified })
    .where(eq(canvases.id, canvas.id))
    .run();
  const isOrderUnchanged =
    removedIds.length === 0 && rows.every((row) => storedRows.get(row.id)?.position === row.position);
  return { changedIds, isOrderUnchanged };
}

/** Records for each removed annotation which of `candidates`, if any, its id redirects to. */
function writeTombstones(store: Store, removedIds: number[], candidates: AnnotationRowContent[]): void {
  const removedRows = store
    .select()
    .from(annotations)
    .where(inArray(annotations.id, toSqlList(removedIds)))
    .all();
  for (const granularity of GRANULARITIES) {
    const [oldElements, newElements] = [removedRows, candidates].map((rows) =>
      rows.filter((row) => row.granularity === granularity).map((row) => ({ id: row.id, text: row.text, box: row })),
    );
    for (const [oldIndex, newIndex] of matchElements(oldElements, newElements).successorIndexes.entries()) {
      store
        .insert(tombstones)
        .values({ id: oldElements[oldIndex].id, granularity, successor: newElements[newIndex]?.id })
        .run();
    }
  }
}
