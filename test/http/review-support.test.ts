// The parts of the API that the review app relies on.
import { expect, test } from 'vitest';
import { countPendingPagesOfReader } from '../../src/store/queue.ts';
import { createTestDocument } from '../support/server.ts';

test('an edit, a line or an undo that is repeated with its key is applied once', async () => {
  const document = createTestDocument(['beatus uir']);
  const { id, revision } = await document.findWord('uir');
  const postTwice = async (path: string, body?: object) => {
    const first = await document.send('POST', document.api + path, body);
    const second = await document.send('POST', document.api + path, body);
    expect([first.status, second.status, second.json]).toEqual([200, 200, { batch: first.json.batch, items: [] }]);
  };
  await postTwice('/edits', {
    changes: [{ op: 'correct', annotation: id, revision, text: 'u ir' }],
    key: 'a'.repeat(12),
  });
  expect(await document.getText()).toBe('beatus u ir');
  await postTwice(`/edits/${'a'.repeat(12)}/undo?key=${'b'.repeat(12)}`);
  await postTwice('/canvases/1/lines', {
    box: { x: 10, y: 500, width: 300, height: 40 },
    text: 'qui',
    key: 'c'.repeat(12),
  });
  expect(await document.getText()).toBe('beatus uir\nqui');
});

test('annotations are filtered by region type and by length', async () => {
  const document = createTestDocument(['et beatus uir']);
  const queryTexts = async (query: string) =>
    (await document.get(`/api/annotations?${query}`)).items.map(({ body }) => body.value);
  expect(await queryTexts('regionType=main&minLength=3')).toEqual(['beatus', 'uir']);
  for (const granularity of ['line', 'block'])
    expect(await queryTexts(`regionType=main&granularity=${granularity}`)).toEqual(['et beatus uir']);
  expect(await queryTexts('regionType=aside')).toEqual([]);
});

test('a model that queued pages need is not removed', async () => {
  const document = createTestDocument(['beatus uir']);
  const { services } = document;
  services.reading.readPages(services.documents.find(document.key), { model: 'dubia-fast' });
  expect(countPendingPagesOfReader(services.resources.store, 'dubia')).toBe(0);
  expect(() => services.models.remove('dubia-fast')).toThrow('in use for 1 queued pages');
});
