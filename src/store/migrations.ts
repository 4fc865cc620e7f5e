// Applies the SQL files in migrations/. `PRAGMA user_version` is the number of files that have been applied.
import { readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import { getErrorCode } from '../domain/storage-errors.ts';
import { getAssetPath } from '../util/assets.ts';

/** The SQL statements of one migration. */
export type Migration = string[];

export const loadMigrations = (): Migration[] =>
  readMigrationFiles({ migrationsFolder: getAssetPath('migrations') }).map((migration) => migration.sql);

const getSchemaVersion = (client: Database.Database): number =>
  client.pragma('user_version', { simple: true }) as number;

/** The paths of the copies that `migrateDatabase` has made of a database. */
export function listPreMigrationCopies(databasePath: string): string[] {
  const directory = dirname(databasePath);
  const names = readdirSync(directory).filter((name) => /^before-upgrade-\d+\.sqlite$/.test(name));
  return names.map((name) => join(directory, name));
}

/**
 * Copies the database, then applies all pending migrations in one transaction. It replaces drizzle's migrator, which
 * reads the version before it takes the lock, so that two processes that start together would both migrate.
 */
export function migrateDatabase(client: Database.Database, migrations: Migration[]): void {
  if (getSchemaVersion(client) === migrations.length) return;
  // drizzle rebuilds a table by dropping it, which would cascade to every row that refers to it. The pragma that
  // it generates against that has no effect inside a transaction.
  client.pragma('foreign_keys = OFF');
  try {
    client.transaction(() => applyPendingMigrations(client, migrations)).immediate();
  } finally {
    client.pragma('foreign_keys = ON');
  }
}

function applyPendingMigrations(client: Database.Database, migrations: Migration[]): void {
  const version = getSchemaVersion(client);
  if (version > migrations.length) {
    throw new Fault(
      'system',
      `${client.name} was written by a newer Dubia: its schema version is ${version}, and this release supports ` +
        `up to ${migrations.length}. Upgrade to open it.`,
    );
  }
  if (version === migrations.length) return;
  if (version > 0) copyDatabase(client.name, `before-upgrade-${version}.sqlite`);
  const oldViolationCount = countForeignKeyViolations(client);
  try {
    for (const migration of migrations.slice(version)) applyMigration(client, migration);
    const violationCount = countForeignKeyViolations(client) - oldViolationCount;
    if (violationCount > 0) throw new Error(`${violationCount} rows would violate a foreign key`);
  } catch (error) {
    if (/^SQLITE_(FULL|IOERR|CORRUPT)/.test(getErrorCode(error) ?? '')) throw error;
    throw new Fault(
      'system',
      `${client.name} cannot be migrated from schema version ${version} to ${migrations.length} ` +
        `(${getErrorMessage(error)}). It is unchanged, and the release that wrote it still opens it.`,
    );
  }
  client.pragma(`user_version = ${migrations.length}`);
}

const countForeignKeyViolations = (client: Database.Database): number =>
  client.prepare('select count(*) from pragma_foreign_key_check').pluck().get() as number;

/** VACUUM cannot run in the transaction that holds the write lock, so it uses a second connection. */
function copyDatabase(sourcePath: string, targetName: string): void {
  const targetPath = join(dirname(sourcePath), targetName);
  // A fixed name, unlike `createAtomically`'s, so that the next attempt removes what a killed process left.
  const partialPath = `${targetPath}.part`;
  const source = new Database(sourcePath, { readonly: true });
  try {
    rmSync(partialPath, { force: true });
    source.prepare('vacuum into ?').run(partialPath);
    renameSync(partialPath, targetPath);
  } finally {
    source.close();
    rmSync(partialPath, { force: true });
  }
}

/**
 * Dropping a table also drops its triggers and its AUTOINCREMENT counter, and drizzle knows of neither. Both are
 * restored for a table that the migration rebuilds, so that the log stays append-only and no id is reused.
 */
function applyMigration(client: Database.Database, statements: Migration): void {
  const listRows = <Row>(query: string): Row[] => client.prepare<[], Row>(query).all();
  const hasObject = (name: string): boolean =>
    client.prepare('select 1 from sqlite_schema where name = ?').get(name) !== undefined;
  const triggers = listRows<{ name: string; tableName: string; sql: string }>(
    "select name, tbl_name as tableName, sql from sqlite_schema where type = 'trigger'",
  );
  const counters = hasObject('sqlite_sequence')
    ? listRows<{ name: string; seq: number }>('select name, seq from sqlite_sequence')
    : [];

  for (const statement of statements) {
    // A rebuild renames the new table while triggers of other tables still name the dropped one, which only the
    // legacy behavior permits.
    client.pragma(`legacy_alter_table = ${/ALTER TABLE `__new_/i.test(statement)}`);
    client.exec(statement);
  }
  client.pragma('legacy_alter_table = false');

  for (const trigger of triggers) {
    const dropPattern = new RegExp(`DROP TRIGGER (IF EXISTS )?\\W?${trigger.name}\\b`, 'i');
    const isDroppedExplicitly = statements.some((statement) => dropPattern.test(statement));
    if (!isDroppedExplicitly && !hasObject(trigger.name) && hasObject(trigger.tableName)) client.exec(trigger.sql);
  }
  for (const counter of counters.filter(({ name }) => hasObject(name))) {
    client.prepare('delete from sqlite_sequence where name = :name and seq < :seq').run(counter);
    client
      .prepare('insert into sqlite_sequence select :name, :seq where :name not in (select name from sqlite_sequence)')
      .run(counter);
  }
}
