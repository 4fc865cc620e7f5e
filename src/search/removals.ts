// What has stopped being published, so that a harvester that uses `modifiedSince` can delete its copies.
import { and, eq, gt, gte, isNull, or, sql } from 'drizzle-orm';
import type { Granularity } from '../domain/annotation.ts';
import { encodeId, toCanvasIdSql, whereIdOnJoinedCanvas } from '../store/annotation-ids.ts';
import type { Store } from '../store/database.ts';
import { annotations, canvases, documents, purgedDocuments, tombstones, trash } from '../store/schema.ts';

export interface RemovedAnnotation {
  id: string;
  /** The public id of its document. */
  document: string;
  removed: Date;
}

export interface RemovalQuery {
  document?: number;
  granularity: Granularity;
  since: Date;
  /** Returns only annotations whose numeric id is greater. */
  afterId: number;
  limit: number;
}

/**
 * The annotations that an edit or a new reading removed, and those of pages that left their source or went to the
 * trash, in the order of their ids.
 */
export function listRemovedAnnotations(store: Store, query: RemovalQuery): RemovedAnnotation[] {
  const { document, granularity, since, afterId, limit } = query;
  const isChangedCanvas = and(
    document === undefined ? undefined : eq(canvases.document, document),
    gte(canvases.modified, since),
    gte(canvases.id, toCanvasIdSql(sql`cast(${afterId} as integer)`)),
    eq(documents.id, canvases.document),
  );
  // A cross join fixes the join order, so that only the id ranges of changed canvases are scanned.
  const selectFrom = (
    table: typeof tombstones | typeof annotations,
    removed: typeof tombstones.removed | typeof canvases.modified,
  ) =>
    store
      .select({ id: table.id, document: documents.key, removed })
      .from(canvases)
      .crossJoin(documents)
      .crossJoin(table)
      .orderBy(canvases.id, table.id)
      .limit(limit);
  const isOnCanvas = (table: typeof tombstones | typeof annotations) =>
    and(isChangedCanvas, whereIdOnJoinedCanvas(table.id, canvases.id), gt(table.id, afterId));

  const deletedRows = selectFrom(tombstones, tombstones.removed)
    .where(
      and(
        isOnCanvas(tombstones),
        gte(tombstones.removed, since),
        or(isNull(tombstones.granularity), eq(tombstones.granularity, granularity)),
      ),
    )
    .all();
  const hiddenRows = selectFrom(annotations, canvases.modified)
    .where(and(isOnCanvas(annotations), isNull(canvases.number), sql`+(${eq(annotations.granularity, granularity)})`))
    .all();
  return [...deletedRows, ...hiddenRows]
    .sort((a, b) => a.id - b.id)
    .slice(0, limit)
    .map((row) => ({ id: encodeId(row.id), document: row.document, removed: row.removed as Date }));
}

/** The public ids of the documents that were moved to the trash or purged at or after `since`. */
export function listRemovedDocuments(store: Store, since: Date): string[] {
  const trashed = store
    .select({ key: documents.key })
    .from(trash)
    .innerJoin(documents, eq(documents.id, trash.document))
    .where(gte(trash.deleted, since));
  const purged = store
    .select({ key: purgedDocuments.key })
    .from(purgedDocuments)
    .where(gte(purgedDocuments.deleted, since));
  return trashed
    .union(purged)
    .all()
    .map((row) => row.key);
}
