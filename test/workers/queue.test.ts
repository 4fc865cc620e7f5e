// Real worker processes with the fake model, which read from a mock IIIF server on loopback.
import { once } from 'node:events';
import Database from 'better-sqlite3';
import sharp from 'sharp';
import { expect, onTestFinished, test, vi } from 'vitest';
import { claimNextPage } from '../../src/store/queue.ts';
import { waitUntil } from '../support/cli.ts';
import { buildManifest3, MockIiifServer, respondWith, stallResponse } from '../support/mock-iiif-server.ts';
import { paintPage, paintSamplePage } from '../support/painted-page.ts';
import { createTestServer } from '../support/server.ts';

async function queueDocument(pageCount: number, body = {}) {
  const library = await MockIiifServer.start();
  onTestFinished(() => library.close());
  const source = await library.addManifest(
    'book',
    await Promise.all(Array.from({ length: pageCount }, (_, i) => paintSamplePage(i))),
  );
  const server = createTestServer();
  const addSource = (overrides = {}) => server.send('POST', '/api/documents', { source, runs: 2, ...overrides });
  const { json, status } = await addSource(body);
  expect(status).toBe(202);
  const api = `/api/documents/${json.id}`;
  const getStatuses = async () => (await server.get(api)).canvases.map((canvas) => canvas.status).join(' ');
  const waitForStatuses = () => waitUntil(async () => !/queued|reading/.test(await getStatuses())).then(getStatuses);
  return {
    ...server,
    library,
    source,
    id: json.id,
    api,
    addSource,
    getStatuses,
    waitForStatuses,
    startRunner: () => server.services.resources.runner.start(),
  };
}

test('a failed page does not stop the others, and can be retried', async () => {
  const book = await queueDocument(3);
  book.library.injectFault('2.jpg', respondWith(200, 'not an image'));
  book.startRunner();
  expect((await book.send('GET', `${book.api}/events`)).text).toMatch(/"status":"done".*"failed":1.*\n\n$/);
  expect(await book.getStatuses()).toBe('done failed done');
  book.library.clearFaults();
  await book.send('POST', `${book.api}/retry`);
  expect(await book.waitForStatuses()).toBe('done done done');
});

test('the same source is the same document: pages are added, and only other settings read it again', async () => {
  const book = await queueDocument(2, { pages: '1' });
  book.startRunner();
  expect(await book.waitForStatuses()).toBe('done skipped');
  const countReadings = () =>
    book.services.resources.store.$client.prepare('select count(*) from readings').pluck().get();
  expect((await book.addSource()).json.id).toBe(book.id);
  expect([await book.waitForStatuses(), countReadings()]).toEqual(['done done', 2]);
  await book.addSource({ pages: '2', runs: 3 });
  await book.waitForStatuses();
  expect([countReadings(), book.library.getRequestedPaths('.jpg').length]).toEqual([3, 2]);
});

test('a page with very low lines is read at a higher resolution', async () => {
  const book = await queueDocument(1);
  const image = await sharp({ create: { width: 4000, height: 5000, channels: 3, background: '#ffffff' } })
    .composite([{ input: await paintPage('erat in principio\nuerbum apud deum', { lineHeight: 32, format: 'png' }) }])
    .jpeg()
    .toBuffer();
  const { json } = await book.addSource({ source: await book.library.addManifest('small', [image]) });
  book.startRunner();
  await book.send('GET', `/api/documents/${json.id}/events`);
  expect((await book.send('GET', `/api/documents/${json.id}/export/text`)).text).toContain('erat in principio');
  const sizes = book.services.resources.store.$client.prepare('select image from readings').pluck().all();
  expect(sizes.map(JSON.parse)).toContainEqual({ width: 4000, height: 5000 });
});

test('cancelling aborts stalled image requests', async () => {
  const book = await queueDocument(2);
  book.library.injectFault('.jpg', stallResponse);
  book.startRunner();
  await waitUntil(() => book.library.getRequestedPaths('.jpg').length > 0);
  await book.send('POST', `${book.api}/cancel`);
  expect(await book.getStatuses()).toBe('skipped skipped');
});

test('the page that someone is viewing goes first', async () => {
  const book = await queueDocument(4);
  await book.get(`/iiif/${book.id}/viewer/3/annotations.json`);
  expect(claimNextPage(book.services.resources.store, 'test', { except: [] }).number).toBe(3);
});

test('a full disk loses nothing, and says so', async () => {
  const book = await queueDocument(2, { pages: '1' });
  book.startRunner();
  await book.waitForStatuses();
  const before = await book.get(`/iiif/${book.id}/1/annotations.json`);
  const { $client } = book.services.resources.store;
  await book.addSource();
  $client.pragma(`max_page_count = ${$client.pragma('page_count', { simple: true })}`);
  const refused = await book.send('POST', `/annotations/${book.id}/`, {
    type: 'Annotation',
    target: 'urn:x',
    bodyValue: 'x'.repeat(99_999),
  });
  expect([refused.status, refused.json.detail]).toEqual([
    507,
    expect.stringMatching(/disk is full.*Nothing stored is lost/),
  ]);
  expect(await book.get(`/iiif/${book.id}/1/annotations.json`)).toEqual(before);
  $client.pragma('max_page_count = 1000000');
  expect(await book.waitForStatuses()).toBe('done done');
});

test('a collection gives its documents, and names the members that failed', async () => {
  const book = await queueDocument(1);
  const items = [book.source, book.library.getUrl('/gone.json')].map((id) => ({ id, type: 'Manifest' }));
  const { json } = await book.addSource({
    source: book.library.addFile('/all.json', buildManifest3(items, { type: 'Collection' })),
  });
  expect(json).toMatchObject({ documents: [{ id: book.id }], failures: [{ source: items[1].id }] });
});

test('after a system suspend, claimed pages are fetched again when the pause ends', async () => {
  const book = await queueDocument(2);
  book.library.injectFault('.jpg', stallResponse);
  book.startRunner();
  await waitUntil(() => book.library.getRequestedPaths('.jpg').length === 2);
  book.library.clearFaults();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  onTestFinished(() => void vi.useRealTimers());
  book.services.resources.runner.pollQueue();
  vi.setSystemTime(Date.now() + 11_000);
  await waitUntil(() => book.library.getRequestedPaths('.jpg').length === 4);
  vi.useRealTimers();
  expect(await book.waitForStatuses()).toBe('done done');
}, 25_000);

test('pages wait for a library that cannot be reached, and are read when it is back', async () => {
  const book = await queueDocument(2);
  const resumeListening = await book.library.stopListening();
  const outage = once(book.services.resources.runner, 'outage');
  book.startRunner();
  expect(await outage).toEqual([expect.stringContaining('cannot be reached')]);
  expect(await book.getStatuses()).not.toContain('failed');
  await resumeListening();
  expect(await book.waitForStatuses()).toBe('done done');
});

test("a library's image is exported at the size that its ALTO counts in, without being fetched again", async () => {
  const book = await queueDocument(1);
  const large = await sharp(await paintSamplePage())
    .resize(7000)
    .jpeg()
    .toBuffer();
  const { id } = (await book.addSource({ source: await book.library.addManifest('large', [large]), runs: 1 })).json;
  book.startRunner();
  await waitUntil(async () => (await book.get(`/api/documents/${id}`)).status === 'done');
  const zip = (await book.send('GET', `/api/documents/${id}/export/alto?images=true`)).bytes;
  const { width, height } = await sharp(zip.subarray(zip.indexOf('ffd8ff', 0, 'hex'))).metadata();
  expect(zip.toString()).toContain(`PHYSICAL_IMG_NR="1" WIDTH="${width}" HEIGHT="${height}"`);
  expect([width < 7000, book.library.getRequestedPaths('/large/1.jpg').length]).toEqual([true, 1]);
});

test("the runner waits for another connection's write lock without blocking, and then reads", async () => {
  const book = await queueDocument(2);
  const other = new Database(book.services.resources.store.$client.name).exec('begin immediate');
  onTestFinished(() => void other.close());
  book.startRunner();
  expect(await book.getStatuses()).toBe('queued queued');
  other.exec('commit');
  expect(await book.waitForStatuses()).toBe('done done');
});
