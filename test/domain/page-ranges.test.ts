import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePageRanges } from '../../src/domain/page-ranges.ts';

test('a list of pages names the same pages by position and by folio', () => {
  const labels = Array.from({ length: 40 }, (_, i) => `f. ${(i >> 1) + 1}${'rv'[i % 2]}`);
  const ranges = fc.array(fc.tuple(fc.integer({ min: 1, max: 30 }), fc.nat(10)), { minLength: 1 });
  fc.assert(
    fc.property(ranges, (pageRanges) => {
      const expected = labels
        .map((_, i) => i + 1)
        .filter((page) => pageRanges.some(([from, extraCount]) => page >= from && page <= from + extraCount));
      for (const formatPage of [String, (page: number) => labels[page - 1].slice(3).toUpperCase()]) {
        expect(
          parsePageRanges(
            pageRanges.map(([from, extraCount]) => `${formatPage(from)} - ${formatPage(from + extraCount)}`).join(', '),
            labels,
          ),
        ).toEqual(expected);
      }
    }),
  );
  for (const invalidList of ['0', '41', '5-2', '99r', ',', '1-2-3'])
    expect(() => parsePageRanges(invalidList, labels)).toThrow(/^pages: /);
});
