import { expect, test } from 'vitest';
import { addNgramCounts } from '../../src/finetuning/ngram-counts.ts';
import { Alphabet } from '../../src/recognition/ctc/alphabet.ts';
import { NgramModel } from '../../src/recognition/language/ngram-model.ts';
import { sum } from '../../src/util/numbers.ts';
import { FAKE_ALPHABET } from '../support/fake-model.ts';
import { getExpectedText, SAMPLE_LINES } from '../support/painted-page.ts';

const alphabet = new Alphabet([...FAKE_ALPHABET, 'ꝺ']);
const addLines = (trie: Uint8Array, lines: string[]) =>
  addNgramCounts(
    trie,
    lines.map((line) => alphabet.encode(line)),
  );

const EMPTY_TRIE = new Uint8Array(4);
const baseTrie = addLines(EMPTY_TRIE, SAMPLE_LINES.map(getExpectedText));
const base = new NgramModel(baseTrie, alphabet.classCount);
const adapted = new NgramModel(addLines(baseTrie, Array(4).fill('Ego Ceolꝺric abbas consensi')), alphabet.classCount);

test('added text becomes more probable, and other text keeps its probability', () => {
  const computeGain = (text: string) =>
    adapted.scoreLabels(0, alphabet.encode(text)) - base.scoreLabels(0, alphabet.encode(text));
  expect(computeGain('Ceolꝺric')).toBeGreaterThan(10);
  expect(Math.abs(computeGain('uerbum'))).toBeLessThan(1.5);
});

test.each(['', 'Ceol', 'Ceolꝺ', 'abbas con', 'et l'])('the probabilities after "%s" add up to 1', (context) => {
  const state = adapted.advanceState(0, alphabet.encode(context));
  const probabilities = Array.from({ length: alphabet.classCount }, (_, label) => adapted.getProbability(state, label));
  expect(sum(probabilities)).toBeCloseTo(1, 3);
});
