import { expect, test } from 'vitest';
import { createTestDocument } from '../support/server.ts';

const LDP = 'http://www.w3.org/ns/ldp#';
const buildPreferHeader = (what) => ({ prefer: `return=representation;include="${what}"` });
const buildComment = (target, more = {}) => ({
  '@context': 'http://www.w3.org/ns/anno.jsonld',
  type: 'Annotation',
  motivation: 'commenting',
  body: { type: 'TextualBody', value: 'A <b>later</b> hand', language: 'en' },
  target,
  ...more,
});
const CANVAS = 'https://library.example/Psalter/canvas/1';

test('the container is paged, in each form that a client may prefer', async () => {
  const book = createTestDocument(Array(3).fill(Array(20).fill('a b c d e').join('\n')));
  const url = `/annotations/${book.key}/`;
  const { json, headers } = await book.send('GET', url);
  expect(json).toMatchObject({
    type: ['BasicContainer', 'AnnotationCollection'],
    total: 3 * 121,
    id: headers['content-location'],
  });
  expect(headers).toMatchObject({
    vary: 'Accept, Prefer',
    allow: 'GET, HEAD, OPTIONS, POST',
    link: expect.stringMatching(/BasicContainer>; rel="type".*constrainedBy/),
  });
  const second = await book.get(json.first.next);
  expect(second).toMatchObject({ id: json.last, prev: json.first.id, startIndex: 200, partOf: { id: json.id } });
  expect(second.next).toBeUndefined();
  const iris = (
    await book.send('GET', url, undefined, buildPreferHeader('http://www.w3.org/ns/oa#PreferContainedIRIs'))
  ).json.first.items;
  expect(iris).toEqual([...json.first.items, ...second.items].map(({ id }) => id));
  expect(new Set(iris).size).toBe(json.total);
  expect((await book.send('GET', url, undefined, buildPreferHeader(`${LDP}PreferMinimalContainer`))).json.first).toBe(
    json.first.id,
  );
  const cached = await book.send('GET', url, undefined, { 'if-none-match': headers.etag });
  expect([cached.status, cached.headers.link, cached.headers['access-control-allow-origin']]).toEqual([
    304,
    headers.link,
    '*',
  ]);
  expect(await book.send('HEAD', url)).toMatchObject({ status: 200, text: '', headers: { etag: headers.etag } });
});

test('a comment is stored whole, shown in viewers, replaced and deleted', async () => {
  const book = createTestDocument(['beatus uir']);
  const sent = buildComment(`${CANVAS}#xywh=10,20,30,40`, {
    id: 'urn:mine:1',
    canonical: 'urn:uuid:7',
    'x:own': [1, { a: null }],
  });
  const made = await book.send('POST', `/annotations/${book.key}/`, sent);
  const { location, etag } = made.headers;
  expect([made.status, made.json]).toMatchObject([201, { ...sent, id: location, via: 'urn:mine:1' }]);
  expect(await book.get(location)).toEqual(made.json);
  const shown = (await book.get(`/iiif/${book.key}/viewer/1/annotations.json`)).items.at(-1);
  expect(JSON.stringify(shown)).toMatch(/A &lt;b&gt;later.*#xywh=10,20,30,40/);

  expect((await book.send('PUT', location, { ...made.json, canonical: 'urn:uuid:8' })).status).toBe(409);
  const put = await book.send('PUT', location, { ...made.json, body: { value: 'Same hand' } }, { 'if-match': etag });
  expect(put.json).toMatchObject({ body: { value: 'Same hand' }, via: 'urn:mine:1' });
  expect((await book.send('DELETE', location, undefined, { 'if-match': etag })).status).toBe(412);
  expect((await book.send('DELETE', location, undefined, { 'if-match': put.headers.etag })).status).toBe(204);
  expect((await book.send('GET', location)).status).toBe(410);
  expect((await book.get(`/annotations/${book.key}/`)).total).toBe(4);
});

test('PUT corrects or confirms a word or a line, unless it is stale', async () => {
  const book = createTestDocument(['beatus uir|vir']);
  const { json: word, headers } = await book.send('GET', (await book.findWord('uir')).id);
  const withText = (item, value) => ({ ...item, body: { ...item.body, value } });
  const put = await book.send('PUT', word.id, withText(word, 'vir'), { 'if-match': headers.etag });
  expect(put.json).toMatchObject({ reviewState: 'corrected', body: { value: 'vir' } });
  for (const condition of [{ 'if-match': headers.etag }, { 'if-match': `W/${put.headers.etag}` }, {}]) {
    expect((await book.send('PUT', word.id, withText(word, 'uis'), condition)).status).toBe(412);
  }
  const [line] = await book.listLines();
  await book.send('PUT', line.id, line);
  expect((await book.findWord('beatus')).reviewState).toBe('confirmed');
  expect((await book.send('PUT', word.id, { ...(await book.get(word.id)), target: CANVAS })).status).toBe(409);
});

test('a browser on another origin is told all that it needs', async () => {
  const book = createTestDocument(['a']);
  const { headers, status } = await book.send('OPTIONS', `/annotations/${book.key}/`, undefined, {
    origin: 'https://viewer.example',
  });
  expect([status, headers.allow, headers['access-control-allow-origin']]).toEqual([
    200,
    'GET, HEAD, OPTIONS, POST',
    '*',
  ]);
  expect(headers['access-control-allow-headers']).toMatch(/Authorization.*If-Match.*Prefer/);
  expect(headers['access-control-expose-headers']).toMatch(/ETag, Link, Allow, Location/);
});

test.each([
  ['POST', buildComment(undefined), {}, 400, 'target'],
  ['POST', buildComment(CANVAS, { created: 'yesterday' }), {}, 400, 'created'],
  ['POST', buildComment(CANVAS, { type: 'Note' }), {}, 400, 'type'],
  ['POST', '{"type":', {}, 400, 'not valid JSON'],
  ['POST', `${'['.repeat(500)}${']'.repeat(500)}`, {}, 400, 'deep'],
  ['POST', buildComment(CANVAS), { 'content-type': 'text/turtle' }, 415, 'Content-Type'],
  ['POST', buildComment(CANVAS, { label: 'x'.repeat(2 ** 20) }), {}, 413, 'bytes'],
  ['GET', undefined, { accept: 'text/turtle' }, 406, 'Accept'],
  ['DELETE', undefined, {}, 405, 'not allowed'],
])('a bad %s is refused with its cause (%#)', async (method, body, headers, status, cause) => {
  const book = createTestDocument(['a']);
  expect(await book.send(method, `/annotations/${book.key}/`, body, headers)).toMatchObject({
    status,
    headers: { 'content-type': 'application/problem+json' },
    json: { detail: expect.stringContaining(cause) },
  });
});
