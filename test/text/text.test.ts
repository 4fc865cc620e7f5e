import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findEntriesWithinDistance } from '../../src/search/fuzzy-lookup.ts';
import { listExpansions } from '../../src/text/abbreviations.ts';
import { alignSequences, computeEditDistance, diffSequences } from '../../src/text/align.ts';
import { toPortableFileName } from '../../src/text/file-name.ts';
import { mixesScripts, normalizeText, splitGraphemes, toSearchKey } from '../../src/text/normalise.ts';

const text = fc.string({ unit: fc.constantFrom('a', 'b', 'c', ' '), maxLength: 8 });

const computeReferenceDistance = (a, b) =>
  !a || !b
    ? a.length + b.length
    : a[0] === b[0]
      ? computeReferenceDistance(a.slice(1), b.slice(1))
      : 1 +
        Math.min(
          computeReferenceDistance(a.slice(1), b),
          computeReferenceDistance(a, b.slice(1)),
          computeReferenceDistance(a.slice(1), b.slice(1)),
        );

test('an alignment uses every index once, in order, and costs the edit distance', async () => {
  await fc.assert(
    fc.property(text, text, (a, b) => {
      const pairs = alignSequences(a, b);
      expect(pairs.map(([i]) => a[i] ?? '').join('')).toBe(a);
      expect(pairs.map(([, j]) => b[j] ?? '').join('')).toBe(b);
      expect(pairs.filter(([i, j]) => a[i] !== b[j]).length).toBe(computeReferenceDistance(a, b));
      expect(computeEditDistance(a, b)).toBe(computeReferenceDistance(a, b));
    }),
  );
});

test('applying the differences turns one text into the other', async () => {
  await fc.assert(
    fc.property(text, text, (a, b) => {
      const patched = diffSequences(a, b).reduceRight(
        (result, d) => result.slice(0, d.a.from) + b.slice(d.b.from, d.b.to) + result.slice(d.a.to),
        a,
      );
      expect(patched).toBe(b);
    }),
  );
});

test('graphemes lose nothing, and keep marks on their letters', async () => {
  await fc.assert(
    fc.property(
      fc.string({ unit: 'grapheme' }),
      (input) => splitGraphemes(normalizeText(input)).join('') === normalizeText(input),
    ),
  );
  expect(splitGraphemes('q\u0303 ꝑ\u0304\u0365')).toEqual(['q\u0303', ' ', 'ꝑ\u0304\u0365']);
});

test.each([
  ['Vniuerſis,', 'uniuersis'],
  ['ÆJÚS', 'aeius'],
  ['(l’an)', "l'an"],
  ['...', '...'],
])('%s is searched as %s', (word, folded) => {
  expect(toSearchKey(word)).toBe(folded);
});

test.each([
  ['dñs', 'dominus'],
  ['ꝑsona', 'persona'],
  ['⁊', 'et'],
  ['cũ', 'cum'],
  ['atq;', 'atque'],
  ['xp̃i', 'christi'],
])('%s may stand for %s', (abbreviation, expansion) => {
  expect(listExpansions(abbreviation)).toContain(expansion);
});

test('a word without a sign of abbreviation has no expansions', () => {
  expect(['est', 'été', 'pater'].flatMap(listExpansions)).toEqual([]);
});

test('a confusable letter from another script is detected', () => {
  expect(['Αmen', 'mаre', 'Amen', 'λόγος', 'q\u0365'].map(mixesScripts)).toEqual([true, true, false, false, false]);
});

test('a portable name is short, is no device and has no character that a system refuses', async () => {
  expect(['CON.jpg', 'aux', 'console.jpg', 'a:b?.png. ', '..'].map(toPortableFileName)).toEqual([
    '_CON.jpg',
    '_aux',
    'console.jpg',
    'a_b_.png',
    '',
  ]);
  await fc.assert(
    fc.property(fc.string({ unit: 'binary', maxLength: 300, size: 'max' }), (name) => {
      const portable = toPortableFileName(`${name}a.jpg`);
      expect(portable).toMatch(/^[^\p{Cc}\p{Cs}<>:"/\\|?*]*a\.jpg$/u);
      expect(Buffer.byteLength(portable)).toBeLessThan(250);
    }),
  );
});

test('fuzzy lookup in a sorted list finds the same entries as a linear scan', async () => {
  const word = fc.string({ unit: fc.constantFrom('a', 'b', 'c', 'ꝑ', '𝔞', '\u{10ffff}'), maxLength: 6 });
  const compareUtf8 = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
  await fc.assert(
    fc.property(fc.uniqueArray(word, { maxLength: 200, size: 'max' }), word, fc.nat(2), (entries, query, edits) => {
      entries.sort(compareUtf8);
      const getDistance = (entry) => computeEditDistance([...entry], [...query]);
      const expected = entries
        .filter((entry) => getDistance(entry) <= edits)
        .sort((a, b) => getDistance(a) - getDistance(b));
      expect(
        findEntriesWithinDistance(query, edits, (text) => entries.find((entry) => compareUtf8(entry, text) >= 0)),
      ).toEqual(expected);
    }),
  );
});
