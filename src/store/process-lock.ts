import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { isLockError } from '../domain/storage-errors.ts';

/**
 * A process that claims pages holds a lock on a file named by its owner id. The operating system releases the lock
 * however the process ends, so a dead owner is detected at once, even if its process id has been reused.
 */
export class ProcessLock {
  readonly id = randomUUID();
  private readonly lock: Database.Database;
  private readonly directory: string;

  constructor(directory: string) {
    this.directory = directory;
    mkdirSync(directory, { recursive: true });
    this.lock = acquireFileLock(join(directory, this.id));
  }

  /** Whether the process with this owner id has ended. If so, its lock file is removed. */
  isDead(ownerId: string): boolean {
    if (ownerId === this.id) return false;
    const path = join(this.directory, ownerId);
    try {
      if (existsSync(path)) acquireFileLock(path).close();
    } catch (error) {
      if (isLockError(error)) return false;
      throw error;
    }
    // On Windows, removal fails while another process has the file open.
    rmSync(path, { force: true, recursive: true, maxRetries: 5 });
    return true;
  }

  close(): void {
    this.lock.close();
    rmSync(join(this.directory, this.id), { force: true });
  }
}

/** Node has no file locks, and SQLite's work on every platform. */
function acquireFileLock(path: string): Database.Database {
  const lock = new Database(path, { timeout: 0 });
  try {
    return lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    throw error;
  }
}
