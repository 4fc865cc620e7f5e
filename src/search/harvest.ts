import type { Annotation } from '../domain/annotation.ts';
import { decodeId } from '../store/annotation-ids.ts';
import { type Store, withReadTransaction } from '../store/database.ts';
import { type AnnotationQuery, createCursorError, queryAnnotations } from './annotation-query.ts';
import { listRemovedAnnotations, listRemovedDocuments, type RemovedAnnotation } from './removals.ts';

export interface HarvestPage {
  items: Annotation[];
  cursor?: string;
  removed?: RemovedAnnotation[];
  /** Public document ids. Only the first page of a harvest over all documents lists any. */
  removedDocuments?: string[];
}

/** Starts the cursor of a page that lists only removals. The id of the last one so far follows it. */
const REMOVAL_CURSOR_PREFIX = 'removed-';

/** One page of what changed at or after `since`: first the annotations that match `query`, then the removed ones. */
export function harvestAnnotations(store: Store, query: AnnotationQuery, since: Date): HarvestPage {
  const { document, granularity, limit, cursor } = query;
  return withReadTransaction(store, () => {
    const removedDocuments = cursor === undefined && document === undefined ? listRemovedDocuments(store, since) : [];
    const lastRemovedId =
      cursor?.startsWith(REMOVAL_CURSOR_PREFIX) && decodeId(cursor.slice(REMOVAL_CURSOR_PREFIX.length));
    if (cursor && lastRemovedId === -1) throw createCursorError(cursor, query.sort);
    const page = lastRemovedId ? { items: [], cursor: undefined } : queryAnnotations(store, query);
    if (page.cursor) return { ...page, removed: [], removedDocuments };

    const afterId = lastRemovedId || 0;
    const removed = listRemovedAnnotations(store, { document, granularity, since, afterId, limit: limit + 1 });
    const nextCursor = removed.length > limit ? REMOVAL_CURSOR_PREFIX + removed[limit - 1].id : undefined;
    return { items: page.items, removed: removed.slice(0, limit), removedDocuments, cursor: nextCursor };
  });
}
