import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, onTestFinished, test, vi } from 'vitest';
import { paintSamplePage } from '../support/painted-page.ts';
import { createReadingServer } from '../support/scanned-book.ts';
import { createTestServer } from '../support/server.ts';

test('uploaded files are read in natural order, and a word has an image', async () => {
  const { send, get } = createReadingServer();
  const { id } = (await send('POST', '/api/uploads', { label: '../Lettres' })).json;
  for (const name of ['p 10.JPG', 'p 2.jpg']) await send('PUT', `/api/uploads/${id}/${name}`, await paintSamplePage());
  const { links, canvases } = (await send('POST', '/api/documents', { upload: id, runs: 1 })).json;
  expect(canvases.map(({ label }: { label: string }) => label)).toEqual(['p 2', 'p 10']);
  await send('GET', `${links.self}/events`);
  const [word] = (await get(links.annotations)).items;
  const { bytes } = await send('GET', `${links.self}/annotations/${word.id.split('/').pop()}/image`);
  const { width, height } = await sharp(bytes).metadata();
  expect(word.target.selector[0].value).toMatch(new RegExp(`,${width},${height}$`));
});

test('of two concurrent uploads of one name, one is stored and the other is refused', async () => {
  const { send, services } = createTestServer();
  const id = services.uploads.create('Letters');
  const contents = ['first', 'second'];
  const responses = await Promise.all(
    contents.map((text) => send('PUT', `/api/uploads/${id}/a.jpg`, Buffer.from(text))),
  );
  const statuses = responses.map(({ status }) => status);
  expect(statuses.toSorted()).toEqual([204, 409]);
  const directory = services.uploads.getDirectory(id);
  expect(readdirSync(directory)).toEqual(['a.jpg']);
  expect(readFileSync(join(directory, 'a.jpg'), 'utf8')).toBe(contents[statuses.indexOf(204)]);
});

test('only an upload that never became a document expires, even if the database does not know the others', async () => {
  const first = createTestServer();
  const [usedId, unusedId] = ['used', 'unused'].map((label) => first.services.uploads.create(label));
  await first.send('PUT', `/api/uploads/${usedId}/1.jpg`, await paintSamplePage());
  await first.send('POST', '/api/documents', { upload: usedId });

  const second = createTestServer();
  const [firstRoot, secondRoot] = [first, second].map(({ services }) =>
    join(services.resources.store.$client.name, '../uploads'),
  );
  cpSync(firstRoot, secondRoot, { recursive: true });
  const recentId = second.services.uploads.create('recent');
  expect(readdirSync(secondRoot).sort()).toEqual([usedId, unusedId, recentId].sort());
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 25 * 3_600_000 });
  onTestFinished(() => void vi.useRealTimers());
  const newId = second.services.uploads.create('new');
  expect(readdirSync(secondRoot).sort()).toEqual([usedId, newId].sort());
});
