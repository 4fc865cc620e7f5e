import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AMBIGUOUS_GLYPH, paintPage } from '../support/painted-page.ts';
import { readDocument } from '../support/reviewed-document.ts';

/** Short words, because a calibration needs 200 of them and reads them three times. */
const LINES = Array(16).fill('a et o ?t a e in a o e ad a o');

test('a calibration is saved when it helps, and stays when a later one is no better', async () => {
  const { services, key, dataDirectory, reviewLines } = await readDocument([
    await paintPage(LINES.join('\n'), { lineHeight: 24 }),
  ]);
  // The model gives each ambiguous word a confidence near 0.5, but all of them are wrong.
  await reviewLines(
    1,
    LINES.map((line) => line.replaceAll(AMBIGUOUS_GLYPH, 'v')),
  );
  const labels = await services.training.loadLabels(key, {});
  const calibrate = () => services.training.calibrate([labels], () => {});
  const directory = join(dataDirectory, 'calibrations');
  const readSaved = () => readdirSync(directory).map((file) => JSON.parse(readFileSync(join(directory, file), 'utf8')));

  const first = await calibrate();
  expect(first.after.calibrationError).toBeLessThan(first.before.calibrationError / 2);
  expect(readSaved()).toEqual([JSON.parse(JSON.stringify(first.fit))]);

  const saved = readSaved();
  const second = await calibrate();
  expect(second.before.calibrationError).toBeLessThan(first.before.calibrationError / 2);
  expect(second.fit).toBeUndefined();
  expect(readSaved()).toEqual(saved);

  const tooFewWords = { ...labels, pages: labels.pages.map((page) => ({ ...page, lines: page.lines.slice(0, 2) })) };
  await expect(services.training.calibrate([tooFewWords], () => {})).rejects.toThrow(/needs 200 words.*there are 26/);
  expect(readSaved()).toEqual(saved);
});
