import { expect, test } from 'vitest';
import { correctSearchHit, findOccurrences, replaceCharacters } from '../../src/text/bulk-correction.ts';

test.each([
  ['Orleaus', 'Orleans', false],
  ['(orleaus),', '(Orleans),', false],
  ["d'Orleaus", "d'Orleans", true],
  ['Orleaus-sur-Loire', 'Orleans-sur-Loire', true],
  ['Or-', 'Or-', false],
  ['leaus.', 'leans.', false],
  ['Orleau¬', 'Orlean¬', false],
])('correcting Orleaus to Orleans turns %s into %s', (word, text, isPartial) => {
  expect(correctSearchHit(word, 'Orleaus', 'Orleans')).toEqual({ text, isPartial });
});

test('the halves of a broken word join to the replacement, wherever the break is', () => {
  for (let index = 1; index < 'cousillo'.length; index++) {
    const halves = ['cousillo'.slice(0, index), 'cousillo'.slice(index)];
    expect(halves.map((half) => correctSearchHit(half, 'cousillo', 'consiliorum')?.text).join('')).toBe('consiliorum');
  }
});

test('a word that was found by its expansion is not changed', () => {
  expect(correctSearchHit('dñs', 'dominus', 'domnus')).toBeUndefined();
});

test('a letter is replaced in one occurrence only, and the word stays undecided', () => {
  expect(findOccurrences('popul.', 'p')).toEqual([0, 2]);
  expect(findOccurrences('popul.', '.')).toEqual([5]);
  expect(replaceCharacters('popul', 2, 1, 'þ')).toEqual({ text: 'poþul', isPartial: true });
});
