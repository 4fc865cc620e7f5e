import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeConfidenceMetrics } from '../../src/evaluation/confidence-metrics.ts';
import { matchByPosition, matchByText } from '../../src/evaluation/line-matching.ts';
import { scoreLines } from '../../src/evaluation/score.ts';
import { buildLineReading, CANVAS_SIZE } from '../support/readings.ts';

const words = [buildLineReading('cum|eum ipso', 0), buildLineReading('et in ipso', 1)].flatMap((line) => line.words);

test('scores follow their definitions, whatever the line ends and normal form', () => {
  const scores = scoreLines(matchByText(words, '\r\neum  ipso\r\n\r\net in ipso\u0301\r\n').pairs);
  expect(scores).toMatchObject({ lines: 2, cer: { value: 0.1111 }, wer: { value: 0.4 }, offered: 0.5, auroc: 0.75 });
  expect(scores.score).toBeCloseTo(1 - (1 / 12 + 1 / 55) / 2, 3);
  expect(scores.cer.interval).toEqual([0.1, 0.125]);
  expect(scores.confusions).toContainEqual({ truth: 'e', read: 'c', count: 1 });
});

test('a missed line costs all of its text, and words under no line are unassigned', () => {
  const lines = [0, 9].map((row) => ({ ...buildLineReading('cum ipso', row), height: 50, text: 'cum ipso' }));
  const { pairs, unassigned } = matchByPosition(words, CANVAS_SIZE, { ...CANVAS_SIZE, lines });
  expect([scoreLines(pairs).cer.value, unassigned.length]).toEqual([0.5, 3]);
});

test('AUROC is the fraction of concordant pairs of correct and wrong words', async () => {
  const confidences = fc.array(
    fc.nat(5).map((step) => step / 5),
    { minLength: 1 },
  );
  await fc.assert(
    fc.property(confidences, confidences, (correct, wrong) => {
      const concordances = correct.flatMap((a) => wrong.map((b) => (Math.sign(a - b) + 1) / 2));
      const labeledWords = [...correct, ...wrong].map((confidence, i) => ({
        confidence,
        isCorrect: i < correct.length,
      }));
      expect(computeConfidenceMetrics(labeledWords).auroc).toBeCloseTo(
        concordances.reduce((a, b) => a + b) / concordances.length,
        3,
      );
    }),
  );
});

test('a right-to-left line is scored in logical order', () => {
  const line = buildLineReading('ברא בראשית', 0);
  const truth = { ...CANVAS_SIZE, lines: [{ ...line, height: 50, text: 'בראשית ברא' }] };
  expect(scoreLines(matchByPosition(line.words.toReversed(), CANVAS_SIZE, truth).pairs).cer.value).toBe(0);
});
