import { closeSync, openSync, readdirSync, renameSync, rmSync, statSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test, vi } from 'vitest';
import { translateStorageError } from '../../src/domain/storage-errors.ts';
import { openDataDirectory, openExistingDataDirectory } from '../../src/services/data-directory.ts';
import { openServices } from '../../src/services/index.ts';
import { openSnapshot, WAL_SIZE_LIMIT_BYTES, writeWhenUnlocked } from '../../src/store/database.ts';
import { runCli } from '../support/cli.ts';
import { openRecordedDirectory } from '../support/recorded-directory.ts';
import { createTempDirectory, createTestDocument, createTestServer } from '../support/server.ts';
import { RELEASE_1_0_0, readRecording, unpackDataDirectory } from '../support/stored-data.ts';

function unpackFixture(): { dataDirectory: string; databasePath: string } {
  const dataDirectory = createTempDirectory();
  unpackDataDirectory(RELEASE_1_0_0, dataDirectory);
  return { dataDirectory, databasePath: join(dataDirectory, 'dubia.sqlite') };
}

test.each([
  ['missing', (path: string) => rmSync(path)],
  ['empty', (path: string) => writeFileSync(path, '')],
])('a directory with uploads whose database is %s is refused', (state, damageFile) => {
  const { dataDirectory, databasePath } = unpackFixture();
  damageFile(databasePath);
  expect(() => openDataDirectory(dataDirectory)).toThrow(`dubia.sqlite is ${state}, although`);
  expect(readdirSync(join(dataDirectory, 'uploads'))).toHaveLength(1);
});

test('an interrupted backup is refused', () => {
  const { dataDirectory, databasePath } = unpackFixture();
  renameSync(databasePath, `${databasePath}.part`);
  expect(() => openDataDirectory(dataDirectory)).toThrow('is an incomplete backup');
  expect(() => openExistingDataDirectory(dataDirectory)).toThrow('is an incomplete backup');
});

test('a backup serves the same document and images, and a failed one leaves nothing', async () => {
  const { services, documentId, dataDirectory } = openRecordedDirectory();
  const parent = createTempDirectory();
  services.documents.createBackup(join(parent, 'good'));
  vi.spyOn(services.resources.store.$client, 'prepare').mockImplementationOnce(() => {
    writeFileSync(join(parent, 'bad', 'dubia.sqlite.part'), 'partial');
    throw Object.assign(new Error('database or disk is full'), { code: 'SQLITE_FULL' });
  });
  expect(() => services.documents.createBackup(join(parent, 'bad'))).toThrow(
    /bad cannot be written because the disk is full/,
  );
  expect(readdirSync(parent)).toEqual(['good']);

  rmSync(join(dataDirectory, 'uploads'), { recursive: true });
  const { send, get } = createTestServer({}, join(parent, 'good'));
  expect((await get(`/api/documents/${documentId}/edits`)).items.length).toBeGreaterThan(20);
  expect((await send('GET', `/iiif/${documentId}/4/image/full/max/0/default.jpg`)).status).toBe(200);
});

test('a damaged database is named as the cause on opening, in a request and in an export', async () => {
  const { dataDirectory, databasePath } = unpackFixture();
  await openServices({ dataDirectory, workerCount: 1 }).close();
  const client = new Database(databasePath);
  const rootPage = client.prepare("select rootpage from sqlite_schema where name = 'annotations'").pluck().get();
  client.close();
  const descriptor = openSync(databasePath, 'r+');
  writeSync(descriptor, Buffer.alloc(4096, 0xff), 0, 4096, (Number(rootPage) - 1) * 4096);
  closeSync(descriptor);

  const { send } = createTestServer({}, dataDirectory);
  expect((await send('GET', '/api/annotations')).json.detail).toMatch(/^The database is damaged/);
  const { documentId } = readRecording(RELEASE_1_0_0);
  const { stderr } = await runCli(
    'export',
    documentId,
    '--out',
    join(dataDirectory, 'out.txt'),
    '--data',
    dataDirectory,
  );
  expect(stderr).toMatch(/^dubia: The database is damaged/);

  const otherDirectory = createTempDirectory();
  writeFileSync(join(otherDirectory, 'dubia.sqlite'), 'not a database, but long enough to have a header');
  expect(() => openDataDirectory(otherDirectory)).toThrow(/dubia\.sqlite is damaged/);
});

test('a full disk is named as the cause', () => {
  const error = new Error('write failed', { cause: Object.assign(new Error(), { code: 'ENOSPC' }) });
  expect(String(translateStorageError(error, 'out.xml'))).toContain(
    'out.xml cannot be written because the disk is full',
  );
});

test("while an edit waits for another connection's write lock, other requests are served", async () => {
  const book = createTestDocument(['in principio']);
  const { store } = book.services.resources;
  const other = new Database(store.$client.name).exec('begin immediate');
  onTestFinished(() => void other.close());
  const pendingEdit = book.applyEdits({ op: 'correct', annotation: (await book.findWord('in')).id, text: 'In' });
  await expect(writeWhenUnlocked(store, () => {}, { timeoutMs: 100 })).rejects.toMatchObject({ kind: 'busy' });
  expect(await book.getText()).toBe('in principio');
  other.exec('commit');
  expect((await pendingEdit).json).toHaveProperty('batch');
  expect(await book.getText()).toBe('In principio');
});

test('a snapshot that stays open does not let the write-ahead log grow without limit', () => {
  const { store } = createTestServer().services.resources;
  store.$client.exec('pragma synchronous = off; create table filler (content); insert into filler values (0)');
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const snapshot = openSnapshot(store);
  onTestFinished(() => void snapshot.$client.close());
  const writeFiller = (): void => {
    store.$client.prepare('update filler set content = randomblob(?)').run(WAL_SIZE_LIMIT_BYTES / 4);
    vi.advanceTimersByTime(1000);
  };
  writeFiller();
  expect(snapshot.$client.prepare('select content from filler').pluck().get()).toBe(0);
  for (let round = 0; round < 12; round++) writeFiller();
  expect(statSync(`${store.$client.name}-wal`).size).toBeLessThan(2 * WAL_SIZE_LIMIT_BYTES);
});
