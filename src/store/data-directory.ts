// The layout of a data directory.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Fault } from '../domain/errors.ts';
import { isKey } from '../util/keys.ts';

export const DATABASE_FILE = 'dubia.sqlite';
/** A backup's database has this name until the backup is complete. */
export const PARTIAL_DATABASE_FILE = `${DATABASE_FILE}.part`;
export const UPLOADS_DIRECTORY = 'uploads';
export const IMAGE_CACHE_DIRECTORY = 'images';

/** Refuses an interrupted backup, and a directory that has lost its database, either of which would open as empty. */
export function assertDataDirectoryComplete(dataDirectory: string): void {
  const path = join(dataDirectory, DATABASE_FILE);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.size) return;
  if (existsSync(join(dataDirectory, PARTIAL_DATABASE_FILE))) {
    throw new Fault(
      'system',
      `${dataDirectory} is an incomplete backup: it has ${PARTIAL_DATABASE_FILE} and no ${DATABASE_FILE}. ` +
        'Use another backup, or run `dubia backup` again.',
    );
  }
  const uploadsDirectory = join(dataDirectory, UPLOADS_DIRECTORY);
  const uploadCount = existsSync(uploadsDirectory) ? readdirSync(uploadsDirectory).filter(isKey).length : 0;
  if (uploadCount > 0) {
    throw new Fault(
      'system',
      `${path} is ${stats ? 'empty' : 'missing'}, although ${uploadsDirectory} holds uploads (${uploadCount}). ` +
        `Restore the database from a backup, or move ${uploadsDirectory} elsewhere to start with an empty one.`,
    );
  }
}
