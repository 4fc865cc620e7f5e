// The built product on real pages that neither the networks nor the calibration were fitted on.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scoreLines } from '../../src/evaluation/score.ts';
import { loadModel } from '../../src/models/node-runtime.ts';
import { toCalibrationPage } from '../../training/calibration/held-out-pages.ts';
import { DEGRADATIONS, listLabeledPages } from '../../training/calibration/labeled-pages.ts';
import { readCalibrationPage } from '../../training/calibration/page-result.ts';
import { SHARED_DIRECTORY } from '../support/shared.ts';

test('text, lines and confidence do not fall below what has been reached', async () => {
  const scorer = [join(SHARED_DIRECTORY, 'tools/score.mjs'), '--json', '--pages', join(SHARED_DIRECTORY, 'pages-wide')];
  const { rows } = JSON.parse((await promisify(execFile)(process.execPath, scorer)).stdout);
  const limits = {
    medieval: { cer: 4.5, ece: 0.055 },
    typescript: { cer: 5.8, ece: 0.09 },
    fraktur: { cer: 8.5, ece: 0.12 },
    cursive: { cer: 9.8, ece: 0.065 },
    letters: { cer: 14.8, ece: 0.045 },
    kurrent: { cer: 53, ece: 0.07 },
  };
  expect(rows.map((row) => row.name).sort()).toEqual(Object.keys(limits).sort());
  for (const row of rows) {
    expect(row.cer, row.name).toBeLessThan(limits[row.name].cer);
    expect(row.ece, row.name).toBeLessThan(limits[row.name].ece);
    expect(row.auroc, row.name).toBeGreaterThan(0.865);
    expect(row.whole, row.name).toBeGreaterThan(91);
  }
}, 300_000);

test.each([...DEGRADATIONS.entries()])(
  'degradation %i of real pages is not read with false confidence',
  async (_, degradation) => {
    const model = await loadModel();
    const pairs = [];
    for (const page of listLabeledPages(join(SHARED_DIRECTORY, 'pages-wide')).filter((_, index) => index % 5 === 1))
      pairs.push(...(await readCalibrationPage(toCalibrationPage(page), model, { degradation })).pairs);
    const words = pairs.flatMap((pair) => pair.words);
    if (degradation.isLegible) expect(scoreLines(pairs).calibrationError).toBeLessThan(0.08);
    else expect(words.filter((word) => word.confidence > 0.8).length).toBeLessThanOrEqual(0.02 * words.length);
  },
  300_000,
);
