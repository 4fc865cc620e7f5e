import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findReadingSpan } from '../../src/domain/reading-span.ts';

const toWords = (text: string) => text.split(' ').map((word) => ({ text: word }));

test.each([
  ['et ho die uenit', 1, 'hodic', 'ho die'],
  ['et ho die uenit', 2, 'hod ie', 'ho die'],
  ['et ho die uenit', 1, 'etdie', 'et ho die'],
  ['eum . et', 0, 'eum.', 'eum .'],
  ['eu in', 0, 'eum', undefined],
  ['eu a', 0, 'eum', undefined],
  ['inprincipio erat', 0, 'in principio', undefined],
  ['et ho die', 1, '', undefined],
])('in "%s", word %d read as "%s" spans %s', (line, index, value, expectedText) => {
  expect(findReadingSpan(toWords(line), index, value)?.text).toBe(expectedText);
});

test('a word joined to its neighbors spans exactly the text that was joined', async () => {
  const words = fc.array(fc.stringMatching(/^[a-e]{1,5}$/), { minLength: 3, maxLength: 3 });
  await fc.assert(
    fc.property(words, fc.constantFrom([0, 2], [1, 3], [0, 3]), (texts, [from, to]) => {
      const value = texts.slice(from, to).join('');
      expect(findReadingSpan(toWords(texts.join(' ')), 1, value)?.text.replaceAll(' ', '')).toBe(value);
    }),
  );
});
