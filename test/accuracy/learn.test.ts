// Fine-tunes the trained networks, in a worker, from corrections to a rendered page.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readWeights, writeWeights } from '../../src/finetuning/weights.ts';
import { sum } from '../../src/util/numbers.ts';
import { readDemoPage } from '../support/cli.ts';
import { readDocument } from '../support/reviewed-document.ts';

/** The editor writes the scribe's round d with a character that the model lacks. */
const NEW_CHARACTER = 'ꝺ';
const TRUTH = readFileSync('iiif/demo/1.txt', 'utf8').trim().replaceAll('d', NEW_CHARACTER).split('\n');
const REVIEWED_LINE_COUNT = 13;

const countNewCharacters = (lines: string[]) => lines.join().split(NEW_CHARACTER).length - 1;

test('the default model learns a new character from 13 lines, and reads it in the others', async () => {
  const { send, api, getLines, reviewLines } = await readDocument([readDemoPage(1)]);
  await reviewLines(1, TRUTH.slice(0, REVIEWED_LINE_COUNT));
  const { json: report } = await send('POST', `${api}/learn`, { model: 'dubia' });
  expect(report).toMatchObject({ kept: true, newLetters: [NEW_CHARACTER] });
  await send('POST', `${api}/read`, { model: report.name });
  const unseen = (await getLines()).slice(REVIEWED_LINE_COUNT).map((line) => line.body.value);
  expect(countNewCharacters(unseen)).toBeGreaterThanOrEqual(countNewCharacters(TRUTH.slice(REVIEWED_LINE_COUNT)) - 1);
  expect(unseen.join(' ')).toContain('munꝺum');
}, 300_000);

test('an update far smaller than one quantization step survives requantization on average', () => {
  const onnx = readFileSync('models/recogniser.onnx');
  const name = 'down.weight';
  const update = 4e-4;
  const before = readWeights(onnx, [name]).get(name);
  const updated = writeWeights(onnx, new Map([[name, before.map((weight) => weight + update)]]));
  const after = readWeights(updated, [name]).get(name);
  expect(sum(after.map((weight, i) => weight - before[i])) / before.length / update).toBeCloseTo(1, 0);
});
