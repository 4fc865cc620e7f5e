// What is published of a real page, against the W3C's assertions and the IIIF, ALTO and PAGE schemas.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import Ajv04 from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import jsonld from 'jsonld';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { listLabeledPages } from '../../training/calibration/labeled-pages.ts';
import { runCli, startServer, waitUntil } from '../support/cli.ts';
import { SHARED_DIRECTORY } from '../support/shared.ts';

const getSchemaPath = (path: string) => join(SHARED_DIRECTORY, 'iiif/schemas', path);
const loadSchema = (path: string) => JSON.parse(readFileSync(getSchemaPath(path), 'utf8'));

const w3c = addFormats(new Ajv04({ strict: false }));
for (const name of readdirSync(getSchemaPath('w3c-annotation-model/definitions')))
  w3c.addSchema(loadSchema(`w3c-annotation-model/definitions/${name}`));

function createAssertionCheck(list: string) {
  const file = readdirSync(getSchemaPath('w3c-annotation-model'), { recursive: true, encoding: 'utf8' }).find((name) =>
    name.endsWith(`${list}Musts.test`),
  );
  const assertions = loadSchema(`w3c-annotation-model/${file}`).assertions.map((name) =>
    loadSchema(`w3c-annotation-model/${name}`),
  );
  const checks = assertions.map((schema) => ({ ...schema, holds: w3c.compile(schema) }));
  return (json) =>
    checks
      .filter(({ holds, expectedResult }) => holds(json) !== (expectedResult === 'valid'))
      .map(({ title }) => title);
}
const [annotationFaults, pageFaults, collectionFaults] = ['annotation', 'page', 'collection'].map(createAssertionCheck);
const isIiif = addFormats(new Ajv({ strict: false })).compile(loadSchema('iiif-presentation-3/iiif_3_0.json'));

const data = mkdtempSync(join(tmpdir(), 'dubia-corpus-'));
let server: Awaited<ReturnType<typeof startServer>>;
let id: string;

beforeAll(async () => {
  server = await startServer(data, listLabeledPages(join(SHARED_DIRECTORY, 'pages/medieval'))[4].image);
  [, id] = await waitUntil(() => /view\/(\w+)/.exec(server.output.stdout));
  await server.finished(id);
  const { items } = await server.api('/api/annotations');
  const changes = [
    { op: 'correct', annotation: items[3].id, text: '<&">', mark: 'deleted', expansion: 'a; b' },
    { op: 'correct', annotation: items[40].containedIn, text: 'linea noua' },
  ];
  expect((await server.api(`/api/documents/${id}/edits`, { changes })).batch).toBeDefined();
  const body = { type: 'TextualBody', value: 'rubric', purpose: 'tagging' };
  await server.api(`/annotations/${id}/`, { type: 'Annotation', motivation: 'tagging', body, target: items[0].id });
});
afterAll(async () => {
  await server.stop();
  rmSync(data, { recursive: true });
});

test.each(['', '/viewer'])(
  'the face at /iiif/{doc}%s is valid IIIF, and its annotations pass the W3C assertions',
  async (face) => {
    const manifest = await server.api(`/iiif/${id}${face}/manifest.json`);
    const page = await server.api(`/iiif/${id}${face}/1/annotations.json`);
    for (const json of [manifest, page]) expect(isIiif(json) || isIiif.errors).toBe(true);
    expect(page.items.length).toBeGreaterThan(40);
    expect([
      ...pageFaults(page),
      ...page.items.flatMap((item) => annotationFaults({ '@context': page['@context'], ...item })),
    ]).toEqual([]);
    const { width, height } = manifest.items[0];
    for (const [, x, y, w, h] of JSON.stringify(page).matchAll(/xywh=(\d+),(\d+),(\d+),(\d+)/g))
      expect(+x + +w <= width && +y + +h <= height).toBe(true);
  },
);

test('the container, its pages and their annotations pass the W3C assertions', async () => {
  const container = await server.api(`/annotations/${id}/`);
  const last = await (await fetch(container.last)).json();
  expect([...collectionFaults(container), ...pageFaults(last), ...last.items.flatMap(annotationFaults)]).toEqual([]);
  expect(annotationFaults({ ...last.items[0], target: undefined })).not.toEqual([]);
});

test('JSON-LD expansion keeps every term', async () => {
  const contexts = {
    'http://www.w3.org/ns/anno.jsonld': 'anno.jsonld',
    'http://iiif.io/api/presentation/3/context.json': 'iiif-presentation-3.json',
    'http://iiif.io/api/extension/text-granularity/context.json': 'iiif-text-granularity.json',
  };
  const ours = { [`${server.base}/ns/dubia.jsonld`]: await server.api('/ns/dubia.jsonld') };
  // IIIF's context also names those of image and auth services, whose terms no annotation uses.
  const documentLoader = async (url) => ({
    documentUrl: url,
    document: contexts[url] ? loadSchema(`contexts/${contexts[url]}`) : (ours[url] ?? { '@context': {} }),
  });
  const dropped = new Set();
  const eventHandler = ({ event }) => void (event.code === 'invalid property' && dropped.add(event.details.property));
  const expanded = await jsonld.expand(await server.api(`/iiif/${id}/1/annotations.json?detail=true`), {
    documentLoader,
    eventHandler,
  });
  expect([...dropped]).toEqual([]);
  for (const term of ['confidence', 'agreement', 'readings', 'count', 'runs', 'expansion'])
    expect(JSON.stringify(expanded)).toContain(`"urn:dubia:terms:${term}"`);
});

test.each([
  ['alto', 'alto/alto-4-4.xsd'],
  ['page', 'page/pagecontent-2019-07-15.xsd'],
])('the %s export fits its schema', async (format, schema) => {
  const out = join(data, format);
  await runCli('export', id, '--data', data, '--format', format, '--out', out);
  const env = { ...process.env, XML_CATALOG_FILES: getSchemaPath('alto/catalog.xml') };
  const { status, stderr } = spawnSync(
    'xmllint',
    ['--nonet', '--noout', '--schema', getSchemaPath(schema), join(out, readdirSync(out)[0])],
    { env, encoding: 'utf8' },
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining('validates')]);
});
