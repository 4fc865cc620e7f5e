// Deleted rows stay readable in a database's free pages and write-ahead log until the file is rewritten.
import { once } from 'node:events';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { translateStorageError } from '../domain/storage-errors.ts';
import type { Store } from './database.ts';

export interface CompactionRequest {
  databasePath: string;
  /** Documents that have been purged from the database, and are to be purged from its pre-migration copies too. */
  documentIds: number[];
  /** Whether to rewrite the database. Otherwise only the write-ahead log is emptied. */
  shouldVacuum: boolean;
}

/** The fraction of the database's pages that hold no data. */
export function getFreePageRatio({ $client: client }: Store): number {
  return (
    Number(client.pragma('freelist_count', { simple: true })) / Number(client.pragma('page_count', { simple: true }))
  );
}

/** Runs in a worker thread, because VACUUM takes seconds for each gigabyte. Readers go on meanwhile. */
export async function compactDatabase(request: CompactionRequest): Promise<void> {
  const entryUrl = new URL(`./compaction-thread${extname(import.meta.filename)}`, import.meta.url);
  try {
    await once(new Worker(entryUrl, { workerData: request, execArgv: [] }), 'exit');
  } catch (error) {
    throw translateStorageError(error, request.databasePath);
  }
}
