import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { loadMigrations, type Migration, migrateDatabase } from '../../src/store/migrations.ts';
import { createTempDirectory } from '../support/server.ts';
import { RELEASE_1_0_0, unpackDataDirectory } from '../support/stored-data.ts';

/** The database of release 1.0.0, migrated to the current schema. */
function openDatabase() {
  const dataDirectory = createTempDirectory();
  unpackDataDirectory(RELEASE_1_0_0, dataDirectory);
  const client = new Database(join(dataDirectory, 'dubia.sqlite'));
  onTestFinished(() => void client.close());
  migrateDatabase(client, loadMigrations());
  const selectColumn = (query: string) => client.prepare(query).pluck().all();
  const countRows = () =>
    Object.fromEntries(
      selectColumn("select name from sqlite_schema where type = 'table'").map((table) => [
        table,
        selectColumn(`select count(*) from ${table}`)[0],
      ]),
    );
  const applyMigration = (migration: Migration): void => migrateDatabase(client, [...loadMigrations(), migration]);
  return { client, selectColumn, countRows, applyMigration };
}

/** The statements with which drizzle-kit changes a column. */
const buildTableRebuild = (table: string, createSql: string): Migration => [
  'PRAGMA foreign_keys=OFF;',
  createSql.replace(`\`${table}\``, `\`__new_${table}\``),
  `INSERT INTO \`__new_${table}\` SELECT * FROM \`${table}\`;`,
  `DROP TABLE \`${table}\`;`,
  `ALTER TABLE \`__new_${table}\` RENAME TO \`${table}\`;`,
  'PRAGMA foreign_keys=ON;',
];

test.each(['documents', 'canvases', 'edits'])('rebuilding %s keeps all rows, triggers and id counters', (table) => {
  const { client, selectColumn, countRows, applyMigration } = openDatabase();
  client.prepare('update sqlite_sequence set seq = 5000 where name = ?').run(table);
  const listTriggers = () => selectColumn("select name from sqlite_schema where type = 'trigger' order by name");
  const expected = { rowCounts: countRows(), triggers: listTriggers() };
  expect(expected.rowCounts).toMatchObject({ documents: 1, canvases: 4, readings: 4, notes: 2 });

  applyMigration(
    buildTableRebuild(table, String(selectColumn(`select sql from sqlite_schema where name = '${table}'`))),
  );
  expect({ rowCounts: countRows(), triggers: listTriggers() }).toEqual(expected);
  expect(selectColumn(`select seq from sqlite_sequence where name = '${table}'`)).toEqual([5000]);
  expect(() => client.exec('delete from edits')).toThrow('only grows');
  client.exec('delete from documents');
  expect(countRows()).toMatchObject({ canvases: 0, edits: 0, notes: 0 });
});

test.each([
  ['delete from documents', /rows would violate a foreign key.*It is unchanged/],
  ['delete from notes; select * from absent', /no such table: absent.*It is unchanged/],
])('a faulty migration changes nothing: %s', (statement, message) => {
  const { client, countRows, applyMigration } = openDatabase();
  const expectedCounts = countRows();
  expect(() => applyMigration([statement])).toThrow(message);
  expect(countRows()).toEqual(expectedCounts);
  expect(client.pragma('user_version', { simple: true })).toBe(loadMigrations().length);
});

test('a database from a newer release is refused', () => {
  expect(() => migrateDatabase(openDatabase().client, loadMigrations().slice(0, 2))).toThrow(/newer Dubia.*up to 2/);
});
