import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildReadingFromText, buildSource, storeReadings } from '../support/readings.ts';
import { createTestDocument } from '../support/server.ts';

const PAGES = ['Vniuerſis dixit dñs domino\nmeo sede a dex-\ntris meis cum|eum <b>&', 'et eum uidit ĭesus'];

test.each([
  ['universis', ['Vniuerſis']],
  ['JESUS', ['ĭesus']],
  ['dominus', ['dñs']],
  ['dominus domino meo', ['dñs domino meo']],
  ['a dextris meis', ['a dex- tris meis']],
  ['meo domino', []],
  ['eum', ['eum', 'cum']],
])('a search for %s finds %j', async (q, matches) => {
  const { items } = await createTestDocument(PAGES).get(`/api/search?q=${q}`);
  expect(items.map((hit) => hit.match)).toEqual(matches);
});

test('a hit in another reading is marked, names its folio, and can be left out', async () => {
  const server = createTestDocument(PAGES);
  const results = await server.get(`/iiif/${server.key}/search/1?q=eum&user=x`);
  expect(results.within).toMatchObject({ total: 2, ignored: ['user'] });
  expect(results.hits[1]).toMatchObject({
    found: 'reading',
    before: 'tris meis ',
    after: ' &lt;b&gt;&amp;',
    match: expect.stringContaining('perhaps'),
  });
  expect(results.resources[0]).toMatchObject({
    label: 'f. 2r',
    on: expect.stringMatching(/viewer\/2\/canvas#xywh=160,100,60,44$/),
  });
  expect((await server.get(`/iiif/${server.key}/search/1?q=eum&readings=false`)).hits).toHaveLength(1);
  expect((await server.get(`/iiif/${server.key}/search/1?q=eum&motivation=commenting`)).hits).toHaveLength(0);
});

test("version 2 places a phrase over two lines on the library's canvas", async () => {
  const server = createTestDocument(PAGES);
  const { service } = await server.get(`/iiif/${server.key}/manifest.json`);
  const { items, annotations } = await server.get(`${service[1].id}?q=domino+meo`);
  expect(items.map(({ target }) => target.split('#')[0])).toEqual(
    Array(2).fill('https://library.example/Psalter/canvas/1'),
  );
  expect(annotations[0].items[0].target.map(({ source }) => source)).toEqual(items.map(({ id }) => id));
  expect((await server.get(`${service[1].service[0].id}?q=Me`)).items).toEqual([
    { value: 'meis', total: 1 },
    { value: 'meo', total: 1 },
  ]);
  expect((await server.get(`${service[0].service[0]['@id']}?q=me&min=2`)).terms).toEqual([]);
  expect((await server.get(service[1].id)).partOf.total).toBe(4);
});

test('hits are paged, and one document does not see another', async () => {
  const server = createTestDocument([Array(30).fill('amen amen.').join('\n')]);
  storeReadings(server.services, buildSource('Other', [1]), () => buildReadingFromText('amen'));
  const first = await server.get(`/iiif/${server.key}/search/2?q=amen`);
  expect([first.partOf.total, first.items.length, (await server.get(first.next.id)).items.length]).toEqual([
    60, 50, 10,
  ]);
  const all = await server.get((await server.get('/api/search?q=amen&limit=60')).next);
  expect(all.items.map((hit) => hit.document.label)).toEqual(['Other']);
});

test('no character of a search is syntax', async () => {
  const server = createTestDocument(PAGES);
  const syntaxLikeQuery = fc.string({ unit: fc.constantFrom(...'"\'*%_\\(); -:^\0', 'OR', 'NEAR'), minLength: 1 });
  await fc.assert(
    fc.property(syntaxLikeQuery, async (q) => {
      expect(await server.get(`/api/search?${new URLSearchParams({ q })}`)).toMatchObject({ items: [] });
    }),
  );
});

test.each([
  ['maxConfidence=0.4', 'cum'],
  ['maxAgreement=0.6', 'cum'],
  ['canvas=2&minConfidence=0.95', 'et eum uidit ĭesus'],
  ['canvas=1&rectangle=100,170,100,10', 'meo sede'],
  ['q=dextris', 'dex- tris'],
  ['q=uidit&granularity=line', 'et eum uidit ĭesus'],
  ['contains=ñ', 'dñs'],
  ['review=confirmed', ''],
  ['flag=unfamiliar', ''],
  ['sort=confidence&limit=1', 'cum'],
])('the query %s gives "%s"', async (query, text) => {
  const server = createTestDocument(PAGES);
  const { items } = await server.get(`/api/annotations?document=${server.key}&${query}`);
  expect(items.map((item) => item.body.value).join(' ')).toBe(text);
});

test.each(['order', 'confidence', 'random'])('paging by cursor in %s gives each word once', async (sort) => {
  const server = createTestDocument(PAGES);
  const seen = [];
  const path = `/api/annotations?document=${server.key}&sort=${sort}`;
  for (let next = `${path}&limit=3`; next; ) {
    const page = await server.get(next);
    seen.push(...page.items);
    next = page.next;
  }
  expect(seen).toHaveLength(16);
  expect(seen).toEqual((await server.get(path)).items);
});

test('a harvester gets what has changed, and a line has its runs', async () => {
  const server = createTestDocument(PAGES);
  const { json } = await server.applyEdits({ op: 'confirm', annotation: (await server.findWord('eum', 2)).id });
  const { items } = await server.get(`/api/annotations?modifiedSince=${json.items[0].modified}`);
  expect(items.map((item) => item.body.value)).toEqual(['eum']);
  const [line] = (await server.get('/api/annotations?granularity=line&contains=cum&detail=true')).items;
  expect([line.runs[4], line.runMatrix[0][4]]).toEqual(['tris meis eum <b>&', 0.944]);
  expect((await server.get(`/api/annotations?containedIn=${line.id}`)).items).toHaveLength(4);
});

test.each([
  'limit=1001',
  'maxConfidence=',
  'sort=size',
  'cursor=x',
  'rectangle=1,2',
  'modifiedSince=today',
  'colour=red',
])('%s is rejected with the name of the parameter', async (query) => {
  const { status, json } = await createTestDocument(['a']).send('GET', `/api/annotations?${query}`);
  expect([status, json.detail]).toEqual([400, expect.stringContaining(query.split('=')[0])]);
});

test('a misread name is offered as a similar word, in the documents that have it', async () => {
  const server = createTestDocument(["Cher Monsieur Reuillot,\nd'Veuilot Veuillot ueuille Bouillon"]);
  const other = storeReadings(server.services, buildSource('Other', [1]), () => buildReadingFromText('Veuillet'));
  const findSimilar = async (query) => (await server.get(`/api/search/similar?${query}`)).words;
  expect(await findSimilar(`q=Veuillot&document=${server.key}`)).toEqual(['Reuillot', "d'Veuilot", 'ueuille']);
  expect(await findSimilar(`q=Veuillot&document=${other.key}`)).toEqual(['Veuillet']);
  expect(await findSimilar('q=Veuillot')).toHaveLength(4);
  expect([await findSimilar('q=Chez'), await findSimilar('q=Monsieur+Veuillot')]).toEqual([[], []]);
});
