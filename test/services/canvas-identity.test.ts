// Corrections follow their image, whatever happens to file names, canvas ids and directories.
import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { MockIiifServer } from '../support/mock-iiif-server.ts';
import { paintPage } from '../support/painted-page.ts';
import { createReadingServer, LEAF_TEXTS, type Leaf, writeScans } from '../support/scanned-book.ts';
import { createTempDirectory } from '../support/server.ts';

/** Leaves A and B as 1.jpg and 2.jpg, with the first word of each corrected. */
async function createCorrectedScans() {
  const server = createReadingServer();
  const directory = join(createTempDirectory(), 'scans');
  await writeScans(directory, { '1.jpg': 'A', '2.jpg': 'B' });
  const key = await server.readSource(directory);
  await server.correctFirstWord(key, 1, 'ONE');
  const wordId = await server.correctFirstWord(key, 2, 'TWO');
  return { ...server, directory, key, wordId };
}

test.each([
  ['with fingerprints', ''],
  ['as release 1.0.0 stored them', "update canvases set source = json_remove(source, '$.images[0].fingerprint')"],
])('renumbered scans keep their corrections and ids, and are not read again: %s', async (_, statement) => {
  const book = await createCorrectedScans();
  book.services.resources.store.$client.exec(statement);
  await writeScans(book.directory, { '1.jpg': 'C', '2.jpg': 'A', '3.jpg': 'B' });
  expect(await book.readSource(book.directory)).toBe(book.key);
  expect(await book.listIncipits(book.key)).toEqual(['Domine quid', 'ONE homo', 'TWO fremuerunt']);
  expect(book.countReadings()).toBe(3);
  expect((await book.get(book.wordId)).target.source.id).toMatch(/\/3\/canvas$/);
  const { images } = book.services.documents.getCanvas(book.services.documents.find(book.key), 3);
  expect(images[0].url).toMatch(/\/3\.jpg$/);
});

test('scans that are renumbered and scanned anew are recognized by their text', async () => {
  const book = await createCorrectedScans();
  await writeScans(book.directory, { '1.jpg': 'C', '2.jpg': 'A', '3.jpg': 'B' }, 48);
  await book.readSource(book.directory);
  expect(await book.listIncipits(book.key)).toEqual(['Domine quid', 'ONE homo', 'TWO fremuerunt']);
});

test('a new scan of the same leaf keeps its corrections, and another leaf under its name does not', async () => {
  const book = await createCorrectedScans();
  await writeScans(book.directory, { '1.jpg': 'A', '2.jpg': 'D' }, 48);
  await book.readSource(book.directory);
  expect(await book.listIncipits(book.key)).toEqual(['ONE homo', 'Cum inuocarem']);
  expect((await book.get(`/api/documents/${book.key}`)).warnings.join()).toMatch(/no longer/);

  await writeScans(book.directory, { '3.jpg': 'B' });
  await book.readSource(book.directory);
  expect(await book.listIncipits(book.key)).toEqual(['ONE homo', 'Cum inuocarem', 'TWO fremuerunt']);
});

test('a moved directory is the same document, and a copy is another', async () => {
  const book = await createCorrectedScans();
  const movedDirectory = join(createTempDirectory(), 'Psalter');
  renameSync(book.directory, movedDirectory);
  expect(await book.readSource(movedDirectory)).toBe(book.key);
  expect(await book.listIncipits(book.key)).toEqual(['ONE homo', 'TWO fremuerunt']);
  expect(book.countReadings()).toBe(2);
  expect((await book.send('GET', `/iiif/${book.key}/1/image/full/max/0/default.jpg`)).status).toBe(200);

  cpSync(movedDirectory, book.directory, { recursive: true });
  expect(await book.readSource(book.directory)).not.toBe(book.key);
  expect((await book.get(`/api/documents/${book.key}`)).label).toBe('Psalter');
});

test('a library that numbers canvases and images by position inserts and removes leaves', async () => {
  const library = await MockIiifServer.start();
  onTestFinished(() => library.close());
  const server = createReadingServer();
  const publishLeaves = async (leaves: Leaf[]): Promise<string> => {
    // Padding to one width leaves nothing in the manifest that shows the change.
    const images = leaves.map((leaf) => paintPage(LEAF_TEXTS[leaf].padEnd(70)));
    rmSync(join(server.dataDirectory, 'images'), { recursive: true, force: true });
    return server.readSource(await library.addManifest('book', await Promise.all(images)), true);
  };
  const key = await publishLeaves(['A', 'B']);
  await server.correctFirstWord(key, 1, 'ONE');
  await server.correctFirstWord(key, 2, 'TWO');
  await publishLeaves(['C', 'A', 'B']);
  expect(await server.listIncipits(key)).toEqual(['Domine quid', 'ONE homo', 'TWO fremuerunt']);
  await publishLeaves(['A', 'B']);
  expect(await server.listIncipits(key)).toEqual(['ONE homo', 'TWO fremuerunt']);
});
