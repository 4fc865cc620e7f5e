import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import { getErrorCode, translateStorageError } from '../domain/storage-errors.ts';
import { DATABASE_FILE, PARTIAL_DATABASE_FILE, UPLOADS_DIRECTORY } from './data-directory.ts';
import type { Store } from './database.ts';

const COPIED_DIRECTORIES = [UPLOADS_DIRECTORY, 'models', 'calibrations'];

/**
 * Copies a data directory while other processes go on using it. The copy is itself a data directory. Its database is
 * written first and gets its final name last, so `openStore` recognizes a backup that was interrupted at any point.
 */
export function createBackup(store: Store, dataDirectory: string, backupDirectory: string): void {
  const partialPath = join(backupDirectory, PARTIAL_DATABASE_FILE);
  try {
    const isNewDirectory = mkdirSync(backupDirectory, { recursive: true, mode: 0o700 }) !== undefined;
    if (readdirSync(backupDirectory).length > 0) {
      throw new Fault('usage', `${backupDirectory} is not empty. Name a new directory for the backup.`);
    }
    try {
      store.$client.prepare('vacuum into ?').run(partialPath);
      for (const name of COPIED_DIRECTORIES.filter((name) => existsSync(join(dataDirectory, name)))) {
        cpSync(join(dataDirectory, name), join(backupDirectory, name), { recursive: true });
      }
      renameSync(partialPath, join(backupDirectory, DATABASE_FILE));
    } finally {
      if (!existsSync(join(backupDirectory, DATABASE_FILE))) {
        for (const name of [...COPIED_DIRECTORIES, PARTIAL_DATABASE_FILE]) {
          rmSync(join(backupDirectory, name), { recursive: true, force: true });
        }
        if (isNewDirectory) rmdirSync(backupDirectory);
      }
    }
  } catch (error) {
    const isSourceDamaged = getErrorCode(error)?.startsWith('SQLITE_CORRUPT');
    const translated = translateStorageError(error, isSourceDamaged ? store.$client.name : backupDirectory);
    if (translated instanceof Fault) throw translated;
    throw new Fault(
      'system',
      `The backup cannot be written to ${backupDirectory} (${getErrorMessage(error)}). Name another directory.`,
    );
  }
}
