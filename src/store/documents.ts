import { and, desc, eq, exists, inArray, notLike, sql } from 'drizzle-orm';
import { Fault } from '../domain/errors.ts';
import type { SourceDocument } from '../domain/source.ts';
import { generateKey } from '../util/keys.ts';
import { whereIdOnCanvases } from './annotation-ids.ts';
import { toPublishedCanvas, whereCanvasInSource } from './canvases.ts';
import { preparePerStore, type Store, toSqlList } from './database.ts';
import { annotations, canvases, documents, terms, tombstones } from './schema.ts';

/** Starts the `location` of a document that is in the trash. */
export const TRASH_LOCATION_PREFIX = 'trash:';
const isNotInTrash = notLike(documents.location, `${TRASH_LOCATION_PREFIX}%`);

/** Every column but `source`, which can be megabytes long. */
const DOCUMENT_COLUMNS = {
  id: documents.id,
  key: documents.key,
  location: documents.location,
  label: documents.label,
  created: documents.created,
  warnings: documents.warnings,
};

export type StoredDocument = Omit<typeof documents.$inferSelect, 'source'>;

const getDocumentByKeyQuery = preparePerStore((store) =>
  store
    .select(DOCUMENT_COLUMNS)
    .from(documents)
    .where(and(eq(documents.key, sql.placeholder('key')), isNotInTrash)),
);

export function findDocument(store: Store, key: string): StoredDocument {
  const document = getDocumentByKeyQuery(store).get({ key });
  if (document) return document;
  throw new Fault(
    'missing',
    `There is no document "${key}". It may have been deleted, or be in another data directory.`,
  );
}

export function findDocumentByLocation(store: Store, location: string): StoredDocument | undefined {
  return store.select(DOCUMENT_COLUMNS).from(documents).where(eq(documents.location, location)).get();
}

/** Newest first. */
export function listDocuments(store: Store, limit = 2 ** 30, offset = 0): StoredDocument[] {
  return store
    .select(DOCUMENT_COLUMNS)
    .from(documents)
    .where(isNotInTrash)
    .orderBy(desc(documents.id))
    .limit(limit)
    .offset(offset)
    .all();
}

/** The documents whose location contains `part`. */
export function findDocumentsByLocationPart(store: Store, part: string): StoredDocument[] {
  return store.select(DOCUMENT_COLUMNS).from(documents).where(sql`instr(${documents.location}, ${part})`).all();
}

/** The documents that have a page whose local file had one of these sizes, in bytes. */
export function listDocumentsWithFileSizes(store: Store, fileSizes: number[]): StoredDocument[] {
  const hasFileSize = inArray(sql`${canvases.source} ->> '$.images[0].bytes'`, toSqlList(fileSizes));
  const pages = store
    .select({ id: canvases.id })
    .from(canvases)
    .where(and(eq(canvases.document, documents.id), hasFileSize));
  const isLocal = and(isNotInTrash, notLike(documents.location, 'http%'));
  return store
    .select(DOCUMENT_COLUMNS)
    .from(documents)
    .where(and(isLocal, exists(pages)))
    .all();
}

/** Updates the document with this id or, without one, inserts a new one. It does not touch the canvases. */
export function upsertDocument(
  store: Store,
  documentId: number | undefined,
  source: Omit<SourceDocument, 'canvases'>,
): StoredDocument {
  const values = { location: source.location, label: source.label, warnings: source.warnings, source };
  return store
    .insert(documents)
    .values({ id: documentId, key: generateKey(), created: new Date(), ...values })
    .onConflictDoUpdate({ target: documents.id, set: values })
    .returning(DOCUMENT_COLUMNS)
    .get();
}

export function getSourceDocument(store: Store, documentId: number): SourceDocument {
  const [{ source }] = store
    .select({ source: documents.source })
    .from(documents)
    .where(eq(documents.id, documentId))
    .all();
  const rows = store
    .select({ label: canvases.label, source: canvases.source, measured: canvases.measured })
    .from(canvases)
    .where(whereCanvasInSource(documentId))
    .orderBy(canvases.number)
    .all();
  return { ...source, canvases: rows.map(toPublishedCanvas) };
}

/** Deletes every row of a document. It names only columns that all schema versions have. */
export function deleteDocumentRows(store: Store, documentId: number): void {
  const canvasRows = store.select({ id: canvases.id }).from(canvases).where(eq(canvases.document, documentId)).all();
  for (const { id } of canvasRows) {
    store.delete(terms).where(whereIdOnCanvases(terms.annotation, id)).run();
    for (const table of [annotations, tombstones]) store.delete(table).where(whereIdOnCanvases(table.id, id)).run();
  }
  // The other tables cascade.
  store.delete(documents).where(eq(documents.id, documentId)).run();
}
