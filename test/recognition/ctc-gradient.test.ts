import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeLogLikelihood } from '../../src/recognition/ctc/forced-alignment.ts';
import { applySoftmax, toFrames } from '../../src/recognition/ctc/frames.ts';
import { computeCtcGradient } from '../../src/recognition/ctc/gradient.ts';

const CLASS_COUNT = 3;

function buildFrames(logits: number[]) {
  const values = Float32Array.from(logits);
  for (let offset = 0; offset < values.length; offset += CLASS_COUNT)
    applySoftmax(values.subarray(offset, offset + CLASS_COUNT));
  return toFrames(values, CLASS_COUNT);
}

test('the CTC gradient equals the finite difference of the loss in each logit', async () => {
  const logit = fc.integer({ min: -20, max: 20 }).map((tenths) => tenths / 10);
  const labelLists = fc.array(fc.constantFrom(1, 2), { maxLength: 4 });
  await fc.assert(
    fc.property(fc.array(logit, { minLength: 21, maxLength: 21 }), labelLists, (logits, labels) => {
      const computeLoss = (index: number, delta: number) =>
        -computeLogLikelihood(buildFrames(logits.with(index, logits[index] + delta)), labels);
      for (const [index, gradient] of computeCtcGradient(buildFrames(logits), labels).entries())
        expect(gradient).toBeCloseTo((computeLoss(index, 0.01) - computeLoss(index, -0.01)) / 0.02, 3);
    }),
  );
});

test('labels that do not fit in the frames have no gradient', () => {
  expect(computeCtcGradient(buildFrames([0, 0, 0, 0, 0, 0]), [1, 1])).toBeUndefined();
});
