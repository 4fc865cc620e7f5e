import { and, eq, inArray, sql } from 'drizzle-orm';
import type { Annotation } from '../domain/annotation.ts';
import { Fault } from '../domain/errors.ts';
import { decodeId, encodeId, getCanvasId } from './annotation-ids.ts';
import type { AnnotationRow } from './annotation-rows.ts';
import { toPublishedCanvas } from './canvases.ts';
import { preparePerStore, type Store, toSqlList, withReadTransaction } from './database.ts';
import type { StoredDocument } from './documents.ts';
import { unpackLine } from './packing.ts';
import { annotations, canvases, documents, readings, readLines, tombstones } from './schema.ts';

/** In reading order. */
export function listPageAnnotations(store: Store, canvas: { id: number }, offset = 0, limit = 2 ** 30): Annotation[] {
  const rows = store.select().from(annotations).where(eq(annotations.canvas, canvas.id)).orderBy(annotations.position);
  return withReadTransaction(store, () => hydrateAnnotations(store, rows.limit(limit).offset(offset).all()));
}

const ID_LIST = toSqlList(sql.placeholder('ids'));

const selectRowsByIds = preparePerStore((store) =>
  store
    .select()
    .from(annotations)
    .where(inArray(annotations.id, ID_LIST))
    .orderBy(annotations.canvas, annotations.position),
);

export const getAnnotationsByIds = (store: Store, ids: number[]): Annotation[] =>
  withReadTransaction(store, () => hydrateAnnotations(store, selectRowsByIds(store).all({ ids })));

/** An annotation by its id. The id of a removed annotation gives its successor. */
export function findAnnotation(store: Store, document: StoredDocument, id: string): Annotation {
  return withReadTransaction(store, () => {
    assertAnnotationIdExists(store, document, id);
    for (let currentId: number | null | undefined = decodeId(id); currentId; ) {
      const [annotation] = getAnnotationsByIds(store, [currentId]);
      if (annotation) return annotation;
      currentId = store.select().from(tombstones).where(eq(tombstones.id, currentId)).get()?.successor;
    }
    throw new Fault(
      'gone',
      `Annotation ${id} was deleted, or removed when its page was read again, and has no replacement.`,
    );
  });
}

/** Throws unless this id has been published in this document, whether or not it still is. */
export function assertAnnotationIdExists(store: Store, document: StoredDocument, id: string): void {
  const numericId = decodeId(id);
  const isInDocument = and(eq(canvases.id, getCanvasId(numericId)), eq(canvases.document, document.id));
  const exists =
    store.select({ id: canvases.id }).from(canvases).where(isInDocument).get() &&
    [annotations, tombstones].some((table) =>
      store.select({ id: table.id }).from(table).where(eq(table.id, numericId)).get(),
    );
  if (!exists) throw new Fault('missing', `"${document.label}" has no annotation "${id}".`);
}

const selectPagesByIds = preparePerStore((store) => {
  const { id, number, label, source, measured } = canvases;
  const { model: name, modelHash: hash, created } = readings;
  return store
    .select({ id, number, label, source, measured, key: documents.key, model: { name, hash }, created })
    .from(canvases)
    .innerJoin(documents, eq(documents.id, canvases.document))
    .innerJoin(readings, eq(readings.id, canvases.reading))
    .where(inArray(id, ID_LIST));
});

const selectLinesByIds = preparePerStore((store) =>
  store.select().from(readLines).where(inArray(readLines.id, ID_LIST)),
);

/** Converts rows to annotations by adding the data of their stored line, reading, canvas and document. */
export function hydrateAnnotations(store: Store, rows: AnnotationRow[]): Annotation[] {
  if (rows.length === 0) return [];
  const listDistinct = (getValue: (row: AnnotationRow) => number | null): number[] => [
    ...new Set(rows.flatMap((row) => getValue(row) ?? [])),
  ];
  const pages = selectPagesByIds(store).all({ ids: listDistinct((row) => row.canvas) });
  const pagesByCanvasId = new Map(pages.map((page) => [page.id, { ...page, canvas: toPublishedCanvas(page) }]));
  const lines = selectLinesByIds(store).all({ ids: listDistinct((row) => row.readLine) });
  const linesByRowId = new Map(lines.map((line) => [line.id, unpackLine(line.detail).reading]));
  return rows.flatMap((row): Annotation | [] => {
    const page = pagesByCanvasId.get(row.canvas);
    if (!page?.number) return [];
    const line = linesByRowId.get(row.readLine ?? -1);
    const shape = row.granularity === 'line' ? line : undefined;
    return {
      id: encodeId(row.id),
      document: page.key,
      page: page.number,
      canvas: page.canvas,
      granularity: row.granularity,
      parent: row.parent ? encodeId(row.parent) : undefined,
      text: row.text,
      box: { x: row.x, y: row.y, width: row.width, height: row.height },
      confidence: row.confidence,
      agreement: row.agreement ?? undefined,
      flags: row.flags,
      review: row.review,
      model: page.model,
      created: page.created,
      modified: row.modified,
      revision: row.modified.getTime().toString(36),
      machine: line && { line, word: line.words[row.readWord ?? -1] },
      language: line?.language,
      baseline: shape?.baseline,
      outline: shape?.outline,
      ...row.particulars,
    };
  });
}
