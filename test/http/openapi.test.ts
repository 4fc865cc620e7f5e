import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { createTestDocument, createTestServer } from '../support/server.ts';

interface Operation {
  method: string;
  path: string;
  operationId?: string;
  parameters?: { name: string; in: string; required?: boolean }[];
  responses: Record<string, { content?: Record<string, { schema: object }> }>;
}

const listOperations = ({ paths }: { paths: Record<string, Record<string, object>> }) =>
  Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method, path }) as Operation),
  );

test('every operation has a unique operationId and an error response', async () => {
  const operations = listOperations(await createTestServer().get('/openapi.json'));
  expect(operations.filter(({ operationId, responses }) => !operationId || !responses.default)).toEqual([]);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
});

test('every Content Search operation takes q', async () => {
  const operations = listOperations(await createTestServer().get('/openapi.json'));
  const searches = operations.filter(({ path }) => /^\/iiif\/\{doc\}.*\/search\//.test(path));
  expect(searches.map(({ parameters }) => parameters?.some(({ name }) => name === 'q'))).toEqual(Array(8).fill(true));
});

test('every JSON response to a GET request matches its schema', async () => {
  const server = createTestDocument(['in principio erat|erant\nuerbum']);
  const word = await server.findWord('erat');
  await server.applyEdits({ op: 'correct', annotation: (await server.findWord('in')).id, text: 'In', mark: 'deleted' });
  await server.send('POST', `/annotations/${server.key}/`, { type: 'Annotation', bodyValue: 'x', target: word.id });
  const api = await server.get('/openapi.json');
  const ajv = addFormats.default(new Ajv2020({ strict: false, code: { optimize: false } }));
  ajv.addSchema({ components: api.components }, 'api');
  const values: Record<string, string> = { doc: server.key, page: '1', id: word.id.split('/').pop() };

  const checked: string[] = [];
  for (const { method, path, parameters = [], responses } of listOperations(api)) {
    const [, content] = Object.entries(responses[200]?.content ?? {}).find(([type]) => type.endsWith('json')) ?? [];
    // This document's images are the library's, so it has no Image API service.
    if (method !== 'get' || !content || path.endsWith('info.json')) continue;
    const names = parameters.map(({ name }) => name);
    const query = [names.includes('q') && 'q=erat', names.includes('detail') && 'detail=true'].filter(Boolean);
    const url = `${path.replace(/{(\w+)}/g, (_, name) => values[name])}?${query.join('&')}`;
    const { status, json } = await server.send('GET', url);
    const validate = ajv.compile(JSON.parse(JSON.stringify(content.schema).replaceAll('"#/', '"api#/')));
    expect([path, status, validate(json) || validate.errors]).toEqual([path, 200, true]);
    checked.push(path);
  }
  expect(checked).toEqual(expect.arrayContaining(['/api/annotations', '/iiif/{doc}/manifest.json', '/api/search']));
});
