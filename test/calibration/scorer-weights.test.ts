import { expect, test } from 'vitest';
import { fitScorerWeights } from '../../src/calibration/scorer-weights.ts';

test('the fitted weights follow the scorer that prefers the correct candidate', () => {
  const candidates = [
    { scores: { accurate: 0.4, inaccurate: -1 }, errorCount: 0 },
    { scores: { accurate: -0.4, inaccurate: 1 }, errorCount: 3 },
  ];
  const { accurate = 1, inaccurate = 1 } = fitScorerWeights([candidates, [], candidates]);
  expect(0.4 * accurate).toBeGreaterThan(inaccurate);
});
