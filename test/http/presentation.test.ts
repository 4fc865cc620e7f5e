import { validateAuthoredPresentation3 } from '@iiif/parser/presentation-3/validator';
import { expect, test } from 'vitest';
import { buildReadingFromText, buildSource, CANVAS_SIZE, storeReadings } from '../support/readings.ts';
import { createTestDocument, createTestServer } from '../support/server.ts';

const PAGE_TEXT = 'in principio|principium\nerat <uerbum>';
const PUBLIC_SERVER = { publicUrl: 'https://library.example/htr', tokens: [{ secret: 'a-long-secret' }] };
const MANIFEST_PATHS = ['manifest.json', 'viewer/manifest.json', 'lines/manifest.json', 'viewer/lines/manifest.json'];

const listBodies = ({ items }: { items: { body: { value: string } }[] }) => items.map(({ body }) => body.value);

test.each(MANIFEST_PATHS)('%s and all that its canvas links need no token, from any origin', async (path) => {
  const { get, send, key } = createTestDocument([PAGE_TEXT], PUBLIC_SERVER);
  const manifest = await get(`/iiif/${key}/${path}`);
  expect(manifest.id).toBe(`${PUBLIC_SERVER.publicUrl}/iiif/${key}/${path}`);
  const [canvas] = manifest.items;
  const [page, alto, text] = await Promise.all(
    [canvas.annotations, canvas.seeAlso, canvas.rendering].map(([{ id }]) => send('GET', id)),
  );
  for (const { status, headers } of [page, alto, text]) {
    expect([status, headers['access-control-allow-origin']]).toEqual([200, '*']);
  }
  for (const json of [manifest, page.json]) {
    expect(validateAuthoredPresentation3(json).issues.filter(({ severity }) => severity === 'error')).toEqual([]);
  }
  expect(page.json.id).toBe(canvas.annotations[0].id);
  expect(alto.text).toContain('CONTENT="&lt;uerbum&gt;"');
  expect(text.text).toBe('in principio\nerat <uerbum>\n');
});

test('a page of lines has each line once, and the heatmap lists doubtful words after the lines', async () => {
  const { get, key, listLines } = createTestDocument([PAGE_TEXT]);
  const expected = ['<span>in principio</span>', '<span>erat &lt;uerbum&gt;</span>'];
  const page = await get(`/iiif/${key}/1/lines.json`);
  expect(listBodies(page)).toEqual(expected);
  const canvasId = 'https://library.example/Psalter/canvas/1';
  expect(page.items[0].target).toBe(`${canvasId}#xywh=100,100,240,44`);
  expect((await listLines())[0].target.source).toEqual({ id: canvasId, type: 'Canvas' });
  expect(listBodies(await get(`/iiif/${key}/viewer/1/annotations.json`))).toEqual([
    ...expected,
    '<span>principio (40%)</span>',
  ]);
});

test("each face's ALTO is in the units of its own canvas", async () => {
  const { services, send } = createTestServer();
  const source = buildSource('Psalter', [1]);
  Object.assign(source.canvases[0].images[0], { width: CANVAS_SIZE.width / 2, height: CANVAS_SIZE.height / 2 });
  const { key } = storeReadings(services, source, () => buildReadingFromText('amen'));
  expect((await send('GET', `/iiif/${key}/1/alto.xml`)).text).toMatch(/<String [^>]*HPOS="100"/);
  expect((await send('GET', `/iiif/${key}/viewer/1/alto.xml`)).text).toMatch(/<String [^>]*HPOS="50"/);
});

test('text and ALTO follow a correction, and are revalidated by ETag', async () => {
  const { send, key, applyEdits, findWord } = createTestDocument([PAGE_TEXT]);
  for (const [file, before, after] of [
    ['text.txt', 'erat', 'fuit'],
    ['alto.xml', 'fuit', 'erit'],
  ]) {
    const url = `/iiif/${key}/1/${file}`;
    const headers = { 'if-none-match': (await send('GET', url)).headers.etag };
    expect((await send('GET', url, undefined, headers)).status).toBe(304);
    await applyEdits({ op: 'correct', annotation: (await findWord(before)).id, text: after });
    expect((await send('GET', url, undefined, headers)).text).toContain(after);
  }
});

test('an unread page has empty text and ALTO, and a missing page is 404', async () => {
  const { services, send } = createTestServer();
  const { key } = services.reading.queueDocument(buildSource('Psalter', [1]), {});
  expect(await send('GET', `/iiif/${key}/1/text.txt`)).toMatchObject({ status: 200, text: '' });
  const alto = await send('GET', `/iiif/${key}/1/alto.xml`);
  expect([alto.status, /<alto/.test(alto.text), /<String/.test(alto.text)]).toEqual([200, true, false]);
  expect((await send('GET', `/iiif/${key}/2/alto.xml`)).status).toBe(404);
});
