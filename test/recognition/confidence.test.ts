import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitCalibration } from '../../src/calibration/fit-calibration.ts';
import {
  alignRun,
  computeRunSimilarityMatrix,
  detectDroppedOrRepeatedText,
  findMedoidIndex,
} from '../../src/recognition/confidence/agreement.ts';
import { predictConfidence } from '../../src/recognition/confidence/calibration.ts';
import {
  buildCharacterDetails,
  buildConfusionTable,
  computeCharacterConfidences,
  rankCharacterDisagreements,
} from '../../src/recognition/confidence/characters.ts';
import { createSeededRandom } from '../../src/util/random.ts';
import { buildLineReading } from '../support/readings.ts';

const line = fc
  .array(fc.stringMatching(/^[abc]{1,4}$/), { minLength: 1, maxLength: 5 })
  .map((words) => words.join(' '));

test('an aligned run can be reconstructed, and has an entry for each word', async () => {
  await fc.assert(
    fc.property(line, line, (text, run) => {
      const { graphemes, inserted, words } = alignRun(text, run);
      expect(inserted.map((before, i) => before + (graphemes[i] ?? '')).join('')).toBe(run);
      expect(words.length).toBe(text.split(' ').length);
      expect(alignRun(text, text).words).toEqual(text.split(' '));
    }),
  );
});

test('a run that joins two words agrees on neither', () => {
  expect(alignRun('in principio erat', 'inprincipio erat').words).toEqual(['inprincipio', 'inprincipio', 'erat']);
});

test('the medoid is the run nearest to the others', () => {
  expect(findMedoidIndex(['cun', 'cum', 'eum', 'xyz'])).toBe(1);
  expect(computeRunSimilarityMatrix(['abcd', 'abcx'])).toEqual([
    [1, 0.75],
    [0.75, 1],
  ]);
});

test('dropped and repeated text is flagged, and substitutions are not', () => {
  const text = 'in principio erat verbum';
  expect(detectDroppedOrRepeatedText(text, ['in prineipio erat uerbu'])).toEqual([]);
  expect(detectDroppedOrRepeatedText(text, ['in erat verbum'])).toEqual(['dropped-text']);
  expect(detectDroppedOrRepeatedText(text, [null])).toEqual(['dropped-text']);
  expect(detectDroppedOrRepeatedText(text, ['in principio erat erat erat verbum'])).toEqual(['repeated-text']);
});

test("a word's uncertainty is assigned to the character at which its alternatives differ", () => {
  const lineReading = buildLineReading('cum|eum ipso|ipsos', 0);
  const [first, ...rest] = computeCharacterConfidences(lineReading.words[0]);
  expect(first * rest[0] * rest[1]).toBeCloseTo(lineReading.words[0].confidence);
  expect(Math.min(...rest)).toBeGreaterThan(0.99);
  const [cum, ipso] = buildCharacterDetails(lineReading);
  expect(cum.characters[0]).toMatchObject({
    agreement: 0.6,
    readings: [
      { value: 'c', count: 3 },
      { value: 'e', count: 2 },
    ],
  });
  expect(ipso.insertions).toEqual([{ position: 4, value: 's', count: 2 }]);
  expect(rankCharacterDisagreements([buildConfusionTable([lineReading])])[0]).toEqual({
    letter: 'c',
    total: 5,
    agreement: 0.6,
    rivals: [{ value: 'e', count: 2 }],
  });
});

test('a fitted calibration recovers the true probabilities', () => {
  const random = createSeededRandom('test');
  const getTrueProbability = (x) => 0.1 + 0.8 * x ** 2;
  const examples = Array.from({ length: 20_000 }, random).map((x) => ({
    signals: { x: 100 * x },
    isCorrect: random() < getTrueProbability(x),
  }));
  const calibration = fitCalibration(examples);
  for (const x of [0.2, 0.5, 0.8])
    expect(Math.abs(predictConfidence({ x: 100 * x }, calibration) - getTrueProbability(x))).toBeLessThan(0.05);
});
