// Learning and calibrating on real pages, through the command line. bench/learn.ts measures every document.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getAssetPath } from '../../src/util/assets.ts';
import { runCli } from '../support/cli.ts';
import { writeFiles } from '../support/external-models.ts';
import { createTempDirectory } from '../support/server.ts';
import { SHARED_DIRECTORY } from '../support/shared.ts';

const getDocumentPath = (name: string) => join(SHARED_DIRECTORY, 'pages', name);
const runCliForJson = async (...args: string[]) => JSON.parse((await runCli(...args, '--json')).stdout);

/** The bundled recogniser behind a descriptor, so that it is treated as a third-party model. Its input is ink. */
const createExternalReader = () =>
  writeFiles(createTempDirectory(), {
    'model.onnx': readFileSync(getAssetPath('models/recogniser.onnx')),
    'alphabet.json': readFileSync(getAssetPath('models/alphabet.json')),
    'reader.json': JSON.stringify({
      weights: 'model.onnx',
      alphabet: { file: 'alphabet.json' },
      height: 48,
      mean: [1],
      deviation: [-1],
      above: 0.9,
      below: 0.4,
      output: 'probabilities',
    }),
  });

test('one page of a cursive hand lowers the error on the next, which calibration may then use', async () => {
  const sourceDirectory = getDocumentPath('medieval/bnf-it-434');
  const page = createTempDirectory();
  const data = ['--data', createTempDirectory()];
  for (const file of ['1.jpg', '1.xml']) cpSync(join(sourceDirectory, file), join(page, file));
  expect(await runCliForJson('learn', page, '--name', 'cursive', ...data)).toMatchObject({
    kept: true,
    name: 'cursive',
  });
  const measureErrorRate = async (model: string) =>
    (
      await runCliForJson(
        'eval',
        sourceDirectory,
        '--pages',
        '2',
        '--model',
        model,
        '--out',
        createTempDirectory(),
        ...data,
      )
    ).cer.value;
  expect(await measureErrorRate('cursive')).toBeLessThan(0.7 * (await measureErrorRate('dubia')));
  expect((await runCli('calibrate', page, '--model', 'cursive', ...data)).stderr).toMatch(
    /has learned from do not count/,
  );
}, 240_000);

test('a third-party reader says that it has no calibration until it is given one, which holds on other pages', async () => {
  const flags = ['--model', createExternalReader(), '--runs', '2', '--data', createTempDirectory()];
  const other = getDocumentPath('medieval/bnf-esp-256');
  const hasCalibrationWarning = async () =>
    (await runCli('read', 'iiif/demo/2.jpg', ...flags)).stderr.includes('no calibration');
  const measureCalibrationError = async () =>
    (await runCliForJson('eval', other, '--out', createTempDirectory(), ...flags)).calibrationError;
  const before = await measureCalibrationError();
  expect(await hasCalibrationWarning()).toBe(true);
  const report = await runCliForJson(
    'calibrate',
    getDocumentPath('medieval/cambridge-add-3020'),
    getDocumentPath('medieval/bnf-arsenal-ms-3525'),
    ...flags,
  );
  expect(report.after.calibrationError).toBeLessThan(0.05);
  expect(await hasCalibrationWarning()).toBe(false);
  expect(await measureCalibrationError()).toBeLessThan(before);
  await runCli('calibrate', '--forget', ...flags);
  expect(await hasCalibrationWarning()).toBe(true);
}, 240_000);
