// A document in the trash keeps all its rows. Its canvases lose their page numbers, which hides them from every query.
import { desc, eq } from 'drizzle-orm';
import { listStoredCanvases, updateCanvas } from './canvas-sources.ts';
import type { Store } from './database.ts';
import { deleteDocumentRows, type StoredDocument, TRASH_LOCATION_PREFIX } from './documents.ts';
import { documents, purgedDocuments, trash } from './schema.ts';

export interface TrashedDocument extends Pick<StoredDocument, 'id' | 'key' | 'label' | 'location'> {
  deleted: Date;
}

/** Most recently deleted first. */
export function listTrashedDocuments(store: Store): TrashedDocument[] {
  const { id, key, label } = documents;
  return store
    .select({ id, key, label, location: trash.location, deleted: trash.deleted })
    .from(trash)
    .innerJoin(documents, eq(id, trash.document))
    .orderBy(desc(trash.deleted))
    .all();
}

function setLocation(store: Store, documentId: number, location: string): void {
  store.update(documents).set({ location }).where(eq(documents.id, documentId)).run();
}

/** The document must have no pending pages. */
export function moveToTrash(store: Store, { id, key, location }: StoredDocument): void {
  const pageNumbers: [number, number][] = [];
  for (const canvas of listStoredCanvases(store, id)) {
    if (canvas.number === null) continue;
    pageNumbers.push([canvas.id, canvas.number]);
    updateCanvas(store, canvas, { number: null });
  }
  store.insert(trash).values({ document: id, deleted: new Date(), location, pageNumbers }).run();
  setLocation(store, id, TRASH_LOCATION_PREFIX + key);
}

export function restoreFromTrash(store: Store, documentId: number): void {
  const [{ location, pageNumbers }] = store.delete(trash).where(eq(trash.document, documentId)).returning().all();
  const numbersById = new Map(pageNumbers);
  for (const canvas of listStoredCanvases(store, documentId)) {
    updateCanvas(store, canvas, { number: numbersById.get(canvas.id) ?? null });
  }
  setLocation(store, documentId, location);
}

/** Deletes a document's rows, and records only its public id and the time. */
export function purgeDocumentRows(store: Store, { id, key }: Pick<StoredDocument, 'id' | 'key'>): void {
  deleteDocumentRows(store, id);
  store.insert(purgedDocuments).values({ key, deleted: new Date() }).onConflictDoNothing().run();
}
