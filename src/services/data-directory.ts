import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Fault } from '../domain/errors.ts';
import { Uploads } from '../sources/uploads.ts';
import { assertDataDirectoryComplete, DATABASE_FILE, UPLOADS_DIRECTORY } from '../store/data-directory.ts';
import { openStore, type Store } from '../store/database.ts';
import { findDocumentByLocation, findDocumentsByLocationPart } from '../store/documents.ts';
import { relocateDocument } from './source-sync.ts';

/** An open data directory: all that the services need which neither read pages nor use the network. */
export interface DataDirectory extends Disposable {
  /** Absolute. */
  path: string;
  store: Store;
  uploads: Uploads;
}

/** Opens a data directory, and creates it if there is none. */
export function openDataDirectory(directory: string): DataDirectory {
  const path = resolve(directory);
  const store = openStore(path);
  const uploads = new Uploads(join(path, UPLOADS_DIRECTORY));
  relocateUploads({ store, uploads });
  return { path, store, uploads, [Symbol.dispose]: () => void store.$client.close() };
}

/** Points uploaded documents at this data directory, which may have been moved or restored from a backup. */
export function relocateUploads({ store, uploads }: Pick<DataDirectory, 'store' | 'uploads'>): void {
  for (const document of findDocumentsByLocationPart(store, UPLOADS_DIRECTORY)) {
    const directory = uploads.resolveLocation(document.location);
    if (directory && !findDocumentByLocation(store, directory)) relocateDocument(store, document, directory);
  }
}

/** For commands that work on stored documents, so that a mistyped path does not create an empty data directory. */
export function assertDataDirectoryExists(directory: string): void {
  assertDataDirectoryComplete(resolve(directory));
  if (existsSync(join(directory, DATABASE_FILE))) return;
  throw new Fault('missing', `${resolve(directory)} holds no readings. Name the data directory with --data.`);
}

export function openExistingDataDirectory(directory: string): DataDirectory {
  assertDataDirectoryExists(directory);
  return openDataDirectory(directory);
}
