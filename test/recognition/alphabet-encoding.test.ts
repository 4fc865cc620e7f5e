import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Alphabet, UNKNOWN_LABEL } from '../../src/recognition/ctc/alphabet.ts';

test('an alphabet encodes by longest match, and keeps every word when it replaces unknown labels', async () => {
  const alphabet = new Alphabet(['a', 'e', 'é', ' ', 'ch', 'c']);
  expect(alphabet.encode('ché ce\u0301þ')).toEqual([5, 3, 4, 6, 3, UNKNOWN_LABEL]);
  const text = fc
    .array(fc.stringMatching(/^[aecþλ]{1,4}$/), { minLength: 1, maxLength: 5 })
    .map((words) => words.join(' '));
  await fc.assert(
    fc.property(text, text, (expected, predicted) => {
      const labels = alphabet.replaceUnknownLabels(
        alphabet.encode(expected),
        alphabet.encode(predicted.replace(/[þλ]/g, 'a')),
      );
      expect(labels).not.toContain(UNKNOWN_LABEL);
      expect(alphabet.decode(alphabet.trimSpaces(labels)).split(' ')).toHaveLength(expected.split(' ').length);
    }),
  );
});
