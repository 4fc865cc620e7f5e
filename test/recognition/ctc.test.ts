import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runBeamSearch } from '../../src/recognition/ctc/beam-search.ts';
import { alignLabels, computeLogLikelihood } from '../../src/recognition/ctc/forced-alignment.ts';
import { addGumbelNoise, sampleLabels, toFrames } from '../../src/recognition/ctc/frames.ts';
import { sum } from '../../src/util/numbers.ts';
import { createSeededRandom } from '../../src/util/random.ts';

const frameRows = fc
  .array(fc.array(fc.integer({ min: 1, max: 50 }), { minLength: 3, maxLength: 3 }), { minLength: 1, maxLength: 6 })
  .map((rows) => rows.map((row) => row.map((weight) => weight / sum(row))));
const createFrames = (rows) => toFrames(Float32Array.from(rows.flat()), 3);
const parseLabels = (text) => [...text].map(Number);

/** The probability of every text, by enumerating all paths. */
function enumerateTexts(rows) {
  let paths = [['', 1]];
  for (const row of rows)
    paths = paths.flatMap(([path, probability]) =>
      row.map((labelProbability, label) => [path + label, probability * labelProbability]),
    );
  const texts = new Map();
  for (const [path, probability] of paths) {
    const text = path.replace(/(.)\1+/g, '$1').replaceAll('0', '');
    texts.set(text, (texts.get(text) ?? 0) + probability);
  }
  return texts;
}

test('the log-likelihood of a text sums all of its paths', async () => {
  await fc.assert(
    fc.property(frameRows, (rows) => {
      for (const [text, probability] of enumerateTexts(rows))
        expect(computeLogLikelihood(createFrames(rows), parseLabels(text))).toBeCloseTo(Math.log(probability), 3);
    }),
  );
});

test('a wide beam finds the most probable text', async () => {
  const options = { width: 200, pruneRatio: 1e12, state: 0, prior: { getWeight: () => 1, nextState: 0 } };
  await fc.assert(
    fc.property(frameRows, (rows) => {
      const texts = enumerateTexts(rows);
      expect(texts.get(runBeamSearch(createFrames(rows), options)[0].join(''))).toBeCloseTo(
        Math.max(...texts.values()),
        5,
      );
    }),
  );
});

test('forced alignment gives the labels disjoint, ordered spans', async () => {
  await fc.assert(
    fc.property(frameRows, (rows) => {
      for (const text of enumerateTexts(rows).keys()) {
        const spans = alignLabels(createFrames(rows), parseLabels(text));
        expect(
          spans.every(({ from, to }, i) => from >= (spans[i - 1]?.to ?? 0) && to > from && to <= rows.length),
        ).toBe(true);
      }
    }),
  );
});

test('in a long line, forced alignment is unaffected by a word that is absent from the frames', () => {
  const labels = Array.from({ length: 120 }, (_, i) => 1 + (i % 2));
  const toOneHot = (label) => [0, 1, 2, 3].map((classIndex) => Number(classIndex === label));
  const buildPathSegment = (label, i) => [label, ...Array(i === 59 ? 40 : 2).fill(0)];
  const path = labels.flatMap(buildPathSegment);
  const frames = toFrames(Float32Array.from(path.flatMap(toOneHot)), 4);
  const spans = alignLabels(frames, labels.toSpliced(60, 0, ...Array(12).fill(3))).toSpliced(60, 12);
  expect(spans.map(({ from }) => from)).toEqual(path.flatMap((label, frame) => (label ? frame : [])));
  expect(computeLogLikelihood(frames, labels)).toBeCloseTo(0, 3);
});

test.each([
  [1, 0.3],
  [0.5, 0.155],
  [0, 0],
])('at temperature %d both samplers draw a label of probability 0.3 at rate %d', (temperature, expectedRate) => {
  const frames = createFrames([[0, 0.7, 0.3]]);
  const random = createSeededRandom('test');
  const measureRate = (sample) => sum(Array.from({ length: 8000 }, () => Number(sample() === 2))) / 8000;
  expect(Math.abs(measureRate(() => sampleLabels(frames, temperature, random)[0]) - expectedRate)).toBeLessThan(0.02);
  expect(
    Math.abs(measureRate(() => addGumbelNoise(frames, temperature, random).labels[0]) - expectedRate),
  ).toBeLessThan(0.02);
});
