import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { removeCachedResponses } from '../net/disk-cache.ts';
import { compactDatabase, getFreePageRatio } from '../store/compaction.ts';
import { IMAGE_CACHE_DIRECTORY } from '../store/data-directory.ts';
import { withWriteTransaction, writeWhenUnlocked } from '../store/database.ts';
import { findDocument, findDocumentByLocation, type StoredDocument } from '../store/documents.ts';
import { countEditsAndNotes } from '../store/edit-history.ts';
import { listPreMigrationCopies } from '../store/migrations.ts';
import { cancelPages } from '../store/queue.ts';
import {
  listTrashedDocuments,
  moveToTrash,
  purgeDocumentRows,
  restoreFromTrash,
  type TrashedDocument,
} from '../store/trash.ts';
import { type DataDirectory, relocateUploads } from './data-directory.ts';

const EXPIRY_INTERVAL_MS = 3_600_000;
const RETENTION_MS = LIMITS.trashDays * 24 * 3_600_000;
/** After a document without edits or notes is deleted, the database is rewritten once this fraction of it is free. */
const MIN_FREE_RATIO_TO_VACUUM = 0.02;

export interface TrashEntry {
  /** The document's public id, which it gets back when it is restored. */
  id: string;
  label: string;
  /** The number of its edits and notes. */
  editCount: number;
  /** ISO 8601 times. */
  deleted: string;
  expires: string;
}

/** Deletes, restores and purges documents. */
export class TrashService {
  readonly #data: DataDirectory;

  constructor(data: DataDirectory) {
    this.#data = data;
  }

  /**
   * Moves a document that has edits or notes to the trash, and purges any other.
   * @throws A `conflict` Fault if it has edits or notes, unless `force`.
   */
  async deleteDocument({ key }: Pick<StoredDocument, 'key'>, force: boolean): Promise<'trashed' | 'purged'> {
    const { store } = this.#data;
    const purged = await writeWhenUnlocked(store, () => {
      const document = findDocument(store, key);
      const editCount = countEditsAndNotes(store, document.id);
      if (editCount === 0) return this.#purgeRows([document]);
      if (!force) {
        throw new Fault(
          'conflict',
          `"${document.label}" holds ${editCount} edits and notes. Delete it with force=true to move it to the ` +
            `trash, from which it can be restored for ${LIMITS.trashDays} days.`,
        );
      }
      cancelPages(store, document.id);
      moveToTrash(store, document);
      return [];
    });
    await this.#purgeFiles(purged, getFreePageRatio(store) >= MIN_FREE_RATIO_TO_VACUUM);
    return purged.length > 0 ? 'purged' : 'trashed';
  }

  /** Most recently deleted first. */
  list(): TrashEntry[] {
    const { store } = this.#data;
    return listTrashedDocuments(store).map(({ id, key, label, deleted }) => ({
      id: key,
      label,
      editCount: countEditsAndNotes(store, id),
      deleted: deleted.toISOString(),
      expires: new Date(deleted.getTime() + RETENTION_MS).toISOString(),
    }));
  }

  /** Restores a document under its old id. */
  restore(key: string): StoredDocument {
    const { store } = this.#data;
    return withWriteTransaction(store, () => {
      const { id, label, location } = this.#findTrashed(key);
      const successor = findDocumentByLocation(store, this.#data.uploads.resolveLocation(location) ?? location);
      if (successor) {
        throw new Fault(
          'conflict',
          `"${label}" cannot be restored, because its source has been added again as document ${successor.key}. ` +
            'Delete that document first.',
        );
      }
      restoreFromTrash(store, id);
      relocateUploads(this.#data);
      return findDocument(store, key);
    });
  }

  /** Removes a document in the trash for good: its rows, uploaded files and cached images. */
  async purge(key: string): Promise<void> {
    const purged = await writeWhenUnlocked(this.#data.store, () => this.#purgeRows([this.#findTrashed(key)]));
    await this.#purgeFiles(purged, true);
  }

  /** Purges what has been in the trash for `LIMITS.trashDays`, and removes pre-migration copies of that age. */
  async purgeExpired(): Promise<void> {
    const { store } = this.#data;
    const isExpired = (time: Date): boolean => Date.now() - time.getTime() >= RETENTION_MS;
    for (const path of listPreMigrationCopies(store.$client.name)) if (isExpired(statSync(path).mtime)) rmSync(path);
    const listExpired = (): TrashedDocument[] =>
      listTrashedDocuments(store).filter(({ deleted }) => isExpired(deleted));
    if (listExpired().length === 0) return;
    await this.#purgeFiles(await writeWhenUnlocked(store, () => this.#purgeRows(listExpired())), true);
  }

  /** Runs `purgeExpired` now and every hour, until the result is disposed. */
  scheduleExpiry(): AsyncDisposable {
    // A locked database or a full disk must not fail unrelated work. The next run tries again.
    const runPurge = (): Promise<void> => this.purgeExpired().catch(() => {});
    let currentRun = runPurge();
    const timer = setInterval(() => (currentRun = runPurge()), EXPIRY_INTERVAL_MS).unref();
    return {
      [Symbol.asyncDispose]() {
        clearInterval(timer);
        return currentRun;
      },
    };
  }

  #findTrashed(key: string): TrashedDocument {
    const document = listTrashedDocuments(this.#data.store).find((trashed) => trashed.key === key);
    if (document) return document;
    throw new Fault('missing', `The trash has no document "${key}". It keeps documents for ${LIMITS.trashDays} days.`);
  }

  #purgeRows(documents: PurgeTarget[]): PurgeTarget[] {
    const { store } = this.#data;
    // Overwrites the freed pages with zeros, in case the database is not rewritten afterwards.
    store.$client.pragma('secure_delete = ON');
    for (const document of documents) purgeDocumentRows(store, document);
    store.$client.pragma('secure_delete = OFF');
    return documents;
  }

  async #purgeFiles(documents: PurgeTarget[], shouldVacuum: boolean): Promise<void> {
    if (documents.length === 0) return;
    const { store, uploads, path } = this.#data;
    const resolve = (location: string): string => uploads.resolveLocation(location) ?? location;
    const trashedLocations = new Set(listTrashedDocuments(store).map(({ location }) => resolve(location)));
    // A source that was added again shares its files with the other document.
    const unusedLocations = documents
      .map(({ location }) => resolve(location))
      .filter((location) => !trashedLocations.has(location) && !findDocumentByLocation(store, location));
    for (const location of unusedLocations) uploads.remove(location);
    for (const location of unusedLocations) await removeCachedResponses(join(path, IMAGE_CACHE_DIRECTORY), location);
    await compactDatabase({
      databasePath: store.$client.name,
      documentIds: documents.map(({ id }) => id),
      shouldVacuum,
    });
  }
}

type PurgeTarget = Pick<StoredDocument, 'id' | 'key' | 'location'>;
