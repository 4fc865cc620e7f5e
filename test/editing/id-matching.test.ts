import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchElements } from '../../src/editing/id-matching.ts';

const coordinate = fc.integer({ min: 1, max: 6 });
const elements = fc.array(
  fc.record({
    text: fc.constantFrom('', 'a', 'ab'),
    box: fc.record({ x: coordinate, y: coordinate, width: coordinate, height: coordinate }),
  }),
  { maxLength: 30 },
);

test('identical readings keep every id, even where elements coincide', async () => {
  await fc.assert(
    fc.property(elements, (list) => {
      const doubledList = [...list, ...list];
      expect(matchElements(doubledList, doubledList).predecessorIndexes).toEqual([...doubledList.keys()]);
    }),
  );
});

test('no id is inherited twice', async () => {
  await fc.assert(
    fc.property(elements, elements, (oldList, newList) => {
      const indexes = matchElements(oldList, newList).predecessorIndexes.filter((index) => index >= 0);
      expect(new Set(indexes).size).toBe(indexes.length);
    }),
  );
});
