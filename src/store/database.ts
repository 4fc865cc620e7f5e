import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { type Placeholder, type SQL, sql } from 'drizzle-orm';
import { type BetterSQLite3Database, drizzle } from 'drizzle-orm/better-sqlite3';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import { isLockError, translateStorageError } from '../domain/storage-errors.ts';
import { assertDataDirectoryComplete, DATABASE_FILE } from './data-directory.ts';
import { loadMigrations, migrateDatabase } from './migrations.ts';

export type Store = BetterSQLite3Database & { $client: Database.Database };

/** How long a write waits for the write lock of another process. */
const LOCK_TIMEOUT_MS = 30_000;
const LOCK_POLL_INTERVAL_MS = 20;
/** SQLite truncates the write-ahead log to this size whenever it restarts the log. */
export const WAL_SIZE_LIMIT_BYTES = 16 * 2 ** 20;

export const createStore = (client: Database.Database): Store => drizzle({ client, casing: 'snake_case' });

/** Opens the database of a data directory. It is created or migrated if necessary. */
export function openStore(dataDirectory: string): Store {
  const path = join(dataDirectory, DATABASE_FILE);
  let client: Database.Database | undefined;
  try {
    if (existsSync(dataDirectory)) assertDataDirectoryComplete(dataDirectory);
    mkdirSync(dataDirectory, { recursive: true, mode: 0o700 });
    client = new Database(path, { timeout: LOCK_TIMEOUT_MS });
    configureConnection(client);
    migrateDatabase(client, loadMigrations());
    return createStore(client);
  } catch (error) {
    client?.close();
    const translated = translateStorageError(error, path);
    if (translated instanceof Fault) throw translated;
    throw new Fault(
      'system',
      `The data directory ${dataDirectory} cannot be used (${getErrorMessage(error)}). Name another with --data.`,
    );
  }
}

function configureConnection(client: Database.Database): void {
  enableWriteAheadLog(client);
  client.pragma(`journal_size_limit = ${WAL_SIZE_LIMIT_BYTES}`);
  // With NORMAL, the last transactions may be lost in a power failure.
  client.pragma('synchronous = FULL');
  // On macOS, a plain fsync stops at the drive's cache.
  client.pragma('fullfsync = ON');
  client.pragma('foreign_keys = ON');
  // A negative value is in KiB.
  client.pragma('cache_size = -32000');
}

/** If two processes change the journal mode at the same time, SQLite fails one without using its busy timeout. */
function enableWriteAheadLog(client: Database.Database): void {
  for (let attemptsLeft = 100; ; attemptsLeft--) {
    try {
      client.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (attemptsLeft === 0 || !isLockError(error)) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK_POLL_INTERVAL_MS);
    }
  }
}

/** Sets how long a synchronous write may block the event loop while another process holds the write lock. */
export function setBusyTimeout(store: Store, timeoutMs: number): void {
  store.$client.pragma(`busy_timeout = ${timeoutMs}`);
}

/** Every write uses this. It takes the write lock first, so that it waits for another process instead of failing. */
export function withWriteTransaction<T>(store: Store, write: () => T): T {
  try {
    return store.$client.transaction(write).immediate();
  } catch (error) {
    throw translateStorageError(error, store.$client.name);
  }
}

/** Like `withWriteTransaction`, but returns `undefined` at once if another process holds the write lock. */
export function tryWriteTransaction<T>(store: Store, write: () => T): { result: T } | undefined {
  const timeoutMs = store.$client.pragma('busy_timeout', { simple: true }) as number;
  setBusyTimeout(store, 0);
  try {
    return { result: store.$client.transaction(write).immediate() };
  } catch (error) {
    if (isLockError(error)) return undefined;
    throw translateStorageError(error, store.$client.name);
  } finally {
    setBusyTimeout(store, timeoutMs);
  }
}

/** Like `withWriteTransaction`, but waits for the write lock without blocking the event loop. */
export async function writeWhenUnlocked<T>(
  store: Store,
  write: () => T,
  { signal, timeoutMs = LOCK_TIMEOUT_MS }: { signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  do {
    signal?.throwIfAborted();
    const outcome = tryWriteTransaction(store, write);
    if (outcome) return outcome.result;
    await sleep(LOCK_POLL_INTERVAL_MS);
  } while (performance.now() < deadline);
  throw new Fault(
    'busy',
    `Another process has held the write lock of ${store.$client.name} for over ${timeoutMs / 1000} s. ` +
      'Nothing was changed. Try again.',
  );
}

const getReadTransaction = memoizePerStore((store) => store.$client.transaction((read: () => unknown) => read()));

/** Runs several reads on one state of the database, whatever other processes write between them. */
export function withReadTransaction<T>(store: Store, read: () => T): T {
  return store.$client.inTransaction ? read() : (getReadTransaction(store)(read) as T);
}

/** Named parameters for a prepared statement. */
export function createPlaceholders<Name extends string>(...names: Name[]): Record<Name, Placeholder> {
  return Object.fromEntries(names.map((name) => [name, sql.placeholder(name)])) as Record<Name, Placeholder<Name>>;
}

/** A list of any length as one JSON parameter, for the right side of `in`. */
export const toSqlList = (numbers: number[] | Placeholder): SQL =>
  sql`(select value from json_each(${sql.param(numbers, { mapToDriverValue: JSON.stringify })}))`;

/** Calls `build` once for each store, and caches the result. */
export function memoizePerStore<T>(build: (store: Store) => T): (store: Store) => T {
  const cache = new WeakMap<Store, T>();
  return (store) => cache.getOrInsertComputed(store, build);
}

/** For a frequent query, where building and compiling the SQL costs more than running it. */
export const preparePerStore = <T>(build: (store: Store) => { prepare(): T }): ((store: Store) => T) =>
  memoizePerStore((store) => build(store).prepare());

const BEGIN_READ = 'begin; select 1 from documents limit 1';
const WAL_CHECK_INTERVAL_MS = 1000;

/**
 * A second, read-only connection that sees the database as it is now, until it is closed.
 *
 * An open read transaction keeps SQLite from restarting the write-ahead log. So that a stalled consumer cannot fill the
 * disk, the snapshot moves to the current state whenever the log exceeds `WAL_SIZE_LIMIT_BYTES`. That happens only
 * between turns of the event loop, so synchronous reads stay consistent with each other.
 */
export function openSnapshot(store: Store): Store {
  const client = new Database(store.$client.name, { readonly: true }).exec(BEGIN_READ);
  const timer = setInterval(() => {
    if (!client.open || !store.$client.open) {
      clearInterval(timer);
      return;
    }
    try {
      if (getWalSize(store) <= WAL_SIZE_LIMIT_BYTES) return;
      client.exec('commit');
      store.$client.pragma('wal_checkpoint(PASSIVE)');
      client.exec(BEGIN_READ);
    } catch {
      // The next read or write reports the storage error to its caller.
    }
  }, WAL_CHECK_INTERVAL_MS).unref();
  return createStore(client);
}

const getWalSize = (store: Store): number => statSync(`${store.$client.name}-wal`).size;
