import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { packLine, unpackLine } from '../../src/store/packing.ts';
import { buildLineReading } from '../support/readings.ts';

test('a packed line unpacks to itself', async () => {
  const wordText = fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => text.replace(/[ |]/g, '_'));
  await fc.assert(
    fc.property(fc.array(wordText, { minLength: 1 }), fc.nat(2 ** 40), (texts, id) => {
      const reading = buildLineReading(texts.join(' '), 3);
      for (const word of reading.words) word.wrongCharacters = 0.05;
      const line = { reading, ids: [id, ...texts.map((_, index) => id - index)] };
      expect(unpackLine(packLine(line))).toEqual(line);
    }),
  );
});
