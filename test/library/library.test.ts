import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_PAGE_PIXELS } from '../../src/domain/limits.ts';
import type { Page, Word } from '../../src/library/index.ts';
import { paintPage, paintSamplePage } from '../support/painted-page.ts';

// A host program's own settings, made before it imports the library.
sharp.cache({ items: 77 });
sharp.concurrency(3);
const { Fault, openDubia, readImage } = await import('../../src/library/index.ts');
const { decodeImage } = await import('../../src/image/decode.ts');
const { createTempDirectory } = await import('../support/server.ts');

const listWords = (page: Page): Word[] => page.regions.flatMap((region) => region.lines.flatMap((line) => line.words));
const countRuns = (page: Page): number => listWords(page)[0].readings.reduce((total, { count }) => total + count, 0);

async function createImageDirectory(): Promise<string> {
  const directory = createTempDirectory();
  writeFileSync(join(directory, '1.jpg'), await paintSamplePage());
  return directory;
}

test("readImage gives boxes in the image's own pixels, also if it is shrunk for reading", async () => {
  const image = await paintSamplePage();
  const small = await readImage(image);
  const margin = 2400;
  const large = await readImage(
    await sharp(image).extend({ left: margin, top: margin, background: 'white' }).toBuffer(),
  );
  expect([large.width, large.height]).toEqual([margin + small.width, margin + small.height]);
  expect(large.width * large.height).toBeGreaterThan(DEFAULT_PAGE_PIXELS);
  const [smallWord, largeWord] = [small, large].map(
    (page) => listWords(page).find(({ text }) => text === 'ipsum') as Word,
  );
  expect(Math.abs(largeWord.box.x - margin - smallWord.box.x)).toBeLessThan(20);
  expect(smallWord).toMatchObject({
    review: 'unreviewed',
    readings: expect.arrayContaining([{ value: 'ipsum', count: 5 }]),
  });
});

test.each([
  [() => readImage('page.jpg' as never), 'bytes'],
  [() => readImage(Buffer.from('text')), 'cannot be decoded'],
  [() => readImage(new Uint8Array(), { runs: 0 }), 'runs'],
  [() => readImage(new Uint8Array(), { rnus: 2 } as never), 'rnus'],
  [() => openDubia({ data: '' }), 'data'],
  [() => openDubia({ data: 'unused', workers: 0 }), 'workers'],
])('invalid input is rejected with its cause (%#)', async (call, cause) => {
  await expect(call()).rejects.toSatisfy((error) => error instanceof Fault && error.message.includes(cause));
});

test('a directory is read to the end, and a correction made through the app shows in its pages', async () => {
  const images = await createImageDirectory();
  writeFileSync(join(images, '2.jpg'), (await paintSamplePage()).subarray(0, 3000));
  await using dubia = await openDubia({ data: createTempDirectory(), workers: 1 });
  const [document] = (await dubia.read(images, { runs: 2, seed: undefined })).documents;
  expect(document.pages).toMatchObject([
    { status: 'done' },
    { status: 'failed', error: expect.stringContaining('damaged') },
  ]);

  const app = dubia.app({ publicUrl: 'https://example.org/htr/', tokens: ['Editor:0123456789abcdef'] });
  const { items } = await (await app.request(`http://localhost/htr/iiif/${document.id}/1/annotations.json`)).json();
  const body = JSON.stringify({ changes: [{ op: 'correct', annotation: items[2].id, text: 'amen' }] });
  const postEdit = (headers: Record<string, string>) =>
    app.request(`http://localhost/api/documents/${document.id}/edits`, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', ...headers },
    });
  expect((await postEdit({})).status).toBe(401);
  expect((await postEdit({ authorization: 'Bearer 0123456789abcdef' })).status).toBe(200);
  expect(listWords(document.page(1))[0]).toMatchObject({ text: 'amen', confidence: 1, review: 'corrected' });
});

test('read keeps the stored settings that it is not given', async () => {
  const images = await createImageDirectory();
  await using dubia = await openDubia({ data: createTempDirectory(), workers: 1 });
  const [document] = (await dubia.read(images, { runs: 2 })).documents;
  await dubia.read(images);
  await dubia.read(images, { seed: 1 });
  await dubia.read(images, { again: true });
  expect(countRuns(document.page(1))).toBe(2);
  await dubia.read(images, { runs: 5 });
  expect(countRuns(document.page(1))).toBe(5);
});

test("importing and using the library leaves sharp's global settings alone", async () => {
  await readImage(await paintSamplePage());
  await (await openDubia({ data: createTempDirectory(), workers: 1 })).close();
  expect([sharp.cache().items.max, sharp.concurrency()]).toEqual([77, 3]);
});

test.each(['webp', 'gif'] as const)(
  "a replaced %s file is decoded anew although the host's sharp cache is on",
  async (format) => {
    const path = join(createTempDirectory(), `1.${format}`);
    for (const text of ['one', 'a longer line']) {
      const image = sharp(await paintPage(text));
      writeFileSync(path, await image.toFormat(format).toBuffer());
      expect((await decodeImage(path, 1, { maxPixels: 1e6 })).fullSize.width).toBe((await image.metadata()).width);
    }
  },
);

test('a data directory from a newer release is refused, and left unchanged', async () => {
  const data = createTempDirectory();
  await (await openDubia({ data })).close();
  const database = new Database(join(data, 'dubia.sqlite'));
  onTestFinished(() => void database.close());
  database.pragma('user_version = 99');
  await expect(openDubia({ data })).rejects.toThrow('written by a newer Dubia');
  expect(database.pragma('user_version', { simple: true })).toBe(99);
});
