import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCli } from '../support/cli.ts';
import { MockIiifServer } from '../support/mock-iiif-server.ts';
import { paintSamplePage } from '../support/painted-page.ts';
import { openRecordedDirectory } from '../support/recorded-directory.ts';
import { createReadingServer } from '../support/scanned-book.ts';
import { createTempDirectory, createTestDocument } from '../support/server.ts';
import { RELEASE_1_0_0, readRecording, unpackDataDirectory } from '../support/stored-data.ts';

const DAY_MS = 24 * 3_600_000;

const listFiles = (directory: string): string[] =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

async function createTrashedDocument() {
  const book = createTestDocument(['in principio', 'erat uerbum']);
  await book.applyEdits({ op: 'correct', annotation: (await book.findWord('in')).id, text: 'In' });
  const wordId = (await book.findWord('In')).id;
  expect((await book.send('DELETE', book.api)).status).toBe(409);
  expect((await book.send('DELETE', `${book.api}?force=true`)).status).toBe(204);
  return { ...book, wordId };
}

test('a document in the trash is hidden everywhere, and is restored with its ids and edits', async () => {
  const { send, get, key, api, wordId, getText } = await createTrashedDocument();
  for (const url of [api, wordId, `/iiif/${key}/manifest.json`]) expect((await send('GET', url)).status).toBe(404);
  expect((await get('/api/documents')).documents).toEqual([]);
  for (const url of ['/api/annotations', '/api/search?q=principio']) expect((await get(url)).items).toEqual([]);
  expect((await get('/api/search/similar?q=principia')).words).toEqual([]);
  const [entry] = (await get('/api/trash')).documents;
  expect(entry).toMatchObject({ id: key, label: 'Psalter', editCount: 1 });
  expect(Date.parse(entry.expires) - Date.parse(entry.deleted)).toBe(30 * DAY_MS);

  expect((await send('POST', `/api/trash/${key}/restore`)).json).toMatchObject({ id: key, progress: { done: 2 } });
  expect([await getText(1), await getText(2)]).toEqual(['In principio', 'erat uerbum']);
  expect(await get(wordId)).toMatchObject({ body: { value: 'In' }, confidence: 1 });
  expect((await get('/api/trash')).documents).toEqual([]);
  expect((await send('DELETE', `/api/trash/${key}`)).status).toBe(404);
});

test('a source that is added again is a new document, which must go before the old one is restored', async () => {
  const { send, key, storeTexts } = await createTrashedDocument();
  const newKey = storeTexts(['alius textus']).key;
  expect(newKey).not.toBe(key);
  const refusal = await send('POST', `/api/trash/${key}/restore`);
  expect([refusal.status, refusal.json.detail]).toEqual([409, expect.stringContaining(newKey)]);
  await send('DELETE', `/api/documents/${newKey}`);
  expect((await send('POST', `/api/trash/${key}/restore`)).status).toBe(200);
});

test('a document is purged after 30 days', async () => {
  const { services } = await createTrashedDocument();
  const deletionTime = Date.now();
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  for (const [days, expectedCount] of [
    [29, 1],
    [30, 0],
  ]) {
    vi.setSystemTime(deletionTime + days * DAY_MS);
    await services.trash.purgeExpired();
    expect(services.trash.list()).toHaveLength(expectedCount);
  }
});

test('purging leaves no text, name or upload in any file, and frees the space', async () => {
  const { send, services, documentId, dataDirectory } = openRecordedDirectory();
  const findSecrets = (): string[] => {
    const contents = listFiles(dataDirectory).map((path) => Buffer.concat([Buffer.from(path), readFileSync(path)]));
    const secrets = ['nota bene', 'A rubric', 'Editor', 'vangile', 'dominus'];
    return secrets.filter((secret) => contents.some((content) => content.includes(secret)));
  };
  const getDatabaseSize = (): number => statSync(join(dataDirectory, 'dubia.sqlite')).size;
  const oldSize = getDatabaseSize();
  await send('DELETE', `/api/documents/${documentId}?force=true`);
  expect(findSecrets()).toHaveLength(5);
  expect((await send('DELETE', `/api/trash/${documentId}`)).status).toBe(204);
  expect(findSecrets()).toEqual([]);
  expect(getDatabaseSize()).toBeLessThan(oldSize);
  expect(services.resources.store.$client.pragma('freelist_count', { simple: true })).toBe(0);
});

test("a document without edits is purged at once, with its cached images and no other document's", async () => {
  const library = await MockIiifServer.start();
  onTestFinished(() => library.close());
  const { readSource, send, get, dataDirectory } = createReadingServer();
  const images = await Promise.all([0, 1].map((index) => paintSamplePage(index)));
  const key = await readSource(await library.addManifest('first', [images[0]]));
  await readSource(await library.addManifest('second', [images[1]]));
  expect((await send('DELETE', `/api/documents/${key}`)).status).toBe(204);
  expect((await get('/api/trash')).documents).toEqual([]);
  expect(listFiles(join(dataDirectory, 'images')).map((path) => readFileSync(path).equals(images[1]))).toEqual([true]);
});

test('the command line deletes, lists, restores and purges', async () => {
  const dataDirectory = createTempDirectory();
  unpackDataDirectory(RELEASE_1_0_0, dataDirectory);
  const { documentId } = readRecording(RELEASE_1_0_0);
  const runCommand = (...args: string[]) => runCli(...args, '--data', dataDirectory);
  expect((await runCommand('delete', documentId)).stderr).toContain('Moved to the trash');
  expect((await runCommand('trash')).stdout).toMatch(new RegExp(`^${documentId}\t.*\tÉvangile\n$`));
  expect((await runCommand('trash', 'restore', documentId)).stderr).toContain('Restored "Évangile"');
  expect(await runCommand('trash', 'purge', documentId)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`The trash has no document "${documentId}"`),
  });
});
