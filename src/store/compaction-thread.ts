// The worker thread that `compactDatabase` starts.
import { workerData } from 'node:worker_threads';
import Database from 'better-sqlite3';
import { getErrorMessage } from '../domain/errors.ts';
import { getErrorCode } from '../domain/storage-errors.ts';
import type { CompactionRequest } from './compaction.ts';
import { listPreMigrationCopies } from './migrations.ts';

const { databasePath, documentIds, shouldVacuum } = workerData as CompactionRequest;

function withDatabase(path: string, use: (client: Database.Database) => void): void {
  const client = new Database(path, { fileMustExist: true, timeout: 30_000 });
  try {
    use(client);
  } catch (error) {
    // A `SqliteError` loses its message on the way to the main thread.
    throw Object.assign(new Error(getErrorMessage(error)), { code: getErrorCode(error) });
  } finally {
    client.close();
  }
}

withDatabase(databasePath, (client) => {
  if (shouldVacuum) client.exec('vacuum');
  // The checkpoint blocks writers while it waits for readers, so it gives up soon. A later one overwrites the log.
  client.pragma('busy_timeout = 2000');
  client.pragma('wal_checkpoint(TRUNCATE)');
});

for (const path of listPreMigrationCopies(databasePath)) {
  // Loaded only here, because drizzle takes longer to load than a small database takes to rewrite.
  const [{ createStore }, { deleteDocumentRows }] = await Promise.all([
    import('./database.ts'),
    import('./documents.ts'),
  ]);
  withDatabase(path, (client) => {
    client.pragma('foreign_keys = ON');
    const store = createStore(client);
    client.transaction(() => {
      for (const documentId of documentIds) deleteDocumentRows(store, documentId);
    })();
    if (client.prepare('select total_changes()').pluck().get()) client.exec('vacuum');
  });
}
