import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { TERM_KINDS } from '../../src/domain/search-terms.ts';
import { extractTerms } from '../../src/search/page-terms.ts';
import { findCanvas } from '../../src/store/canvases.ts';
import { loadPublishedRegions } from '../../src/store/page-state.ts';
import { createTestDocument } from '../support/server.ts';

test('after any corrections, the search index equals one built from scratch', async () => {
  const { services, key, listAnnotations, applyEdits } = createTestDocument([
    'be- . atus\nuir , . qui\nnon -\nab\nit in',
  ]);
  const { store } = services.resources;
  const texts = ['.', '-', 'a-', 'b.', 'c', 'd e'].map((text) => ({ text }));
  const step = fc.record({ index: fc.nat(), fields: fc.constantFrom<object>(...texts, { mark: 'illegible' }) });
  await fc.assert(
    fc.property(fc.array(step, { minLength: 1, maxLength: 3 }), async (steps) => {
      const words = (await listAnnotations()).filter((item) => item.textGranularity === 'word');
      const changes = steps.map(({ index, fields }) => ({
        op: 'correct',
        annotation: words[index % words.length].id,
        ...fields,
      }));
      expect((await applyEdits(...changes)).status).toBe(200);
      const regions = loadPublishedRegions(store, findCanvas(store, services.documents.find(key), 1));
      const expectedRows = extractTerms(regions).map((term) => ({ ...term, kind: TERM_KINDS.indexOf(term.kind) }));
      expect(new Set(store.$client.prepare('select * from terms').all())).toEqual(new Set(expectedRows));
    }),
    { numRuns: 40 },
  );
});
