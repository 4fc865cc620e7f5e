import { expect, test } from 'vitest';
import { unionBoxes } from '../../src/geometry/box.ts';
import { mean, sampleEvenly } from '../../src/util/numbers.ts';
import { readDemoPage } from '../support/cli.ts';
import { readImageInProcess } from '../support/pages.ts';

// The hardest demo page, so that an inflated confidence has room to show.
const image = readDemoPage(3);
const page = await readImageInProcess(image);
const MAX_CONFIDENCE_GAIN = 0.07;

const getMeanConfidence = (lines: typeof page.lines): number =>
  mean(lines.flatMap(({ words }) => words.map(({ confidence }) => confidence)));

test('a line that is read alone, as a drawn line is, gets no more confidence than in its page', async () => {
  const lines = sampleEvenly(page.lines, 6);
  const linesReadAlone = [];
  for (const { box } of lines) {
    linesReadAlone.push(...(await readImageInProcess(image, { lines: 'whole', rectangle: box })).lines);
  }
  expect(linesReadAlone).toHaveLength(lines.length);
  expect(getMeanConfidence(linesReadAlone)).toBeLessThan(getMeanConfidence(lines) + MAX_CONFIDENCE_GAIN);
});

test('the lines in a rectangle get no more confidence than in their page', async () => {
  const lines = page.lines.slice(2, 8);
  const part = await readImageInProcess(image, { rectangle: unionBoxes(lines.map(({ box }) => box)) });
  expect(part.lines.length).toBeGreaterThanOrEqual(lines.length);
  expect(getMeanConfidence(part.lines)).toBeLessThan(getMeanConfidence(lines) + MAX_CONFIDENCE_GAIN);
});
