import { expect, test } from 'vitest';
import { loadEnsemble } from '../../src/models/load-ensemble.ts';
import { computeModelIdentity } from '../../src/models/model-identity.ts';
import { ModelRegistry } from '../../src/models/registry.ts';
import { resolveReaders } from '../../src/models/resolve-readers.ts';
import { writeFiles } from '../support/external-models.ts';
import { buildFakeModelFiles } from '../support/fake-model.ts';
import { readImageWithEnsemble } from '../support/pages.ts';
import { getExpectedText, getSampleText, paintSamplePage } from '../support/painted-page.ts';
import { createTempDirectory, createTestServer } from '../support/server.ts';

const FILES = buildFakeModelFiles();

const writeModelWithout = (pattern: RegExp) =>
  writeFiles(createTempDirectory(), Object.fromEntries(Object.entries(FILES).filter(([file]) => !pattern.test(file))));

test.each([
  ['dubia', () => undefined, true, 'calibration.json'],
  ['dubia-fast', () => undefined, false, 'calibration-fast.json'],
  ['a directory in the layout of 1.0.0', () => writeModelWithout(/large|fast/), false, 'calibration.json'],
  ['a directory whose large network was deleted', () => writeModelWithout(/large/), false, 'calibration-fast.json'],
])('%s loads its networks with the matching calibration', async (name, getPath, hasLargeNetwork, calibrationFile) => {
  const ensemble = await loadEnsemble({ readers: [{ name, path: getPath() }] });
  expect(ensemble.baseModel.inferLarge !== undefined).toBe(hasLargeNetwork);
  expect(ensemble.baseModel.calibration).toEqual(JSON.parse(FILES[calibrationFile] as string));
  const page = await readImageWithEnsemble(await paintSamplePage(), ensemble, {});
  expect(page.text).toBe(getExpectedText(getSampleText()));
  expect(page.lines[0].runs).toHaveLength(5);
});

test('the large network is part of the identity, and a broken one is named', async () => {
  const path = writeFiles(createTempDirectory(), FILES);
  const computeHash = (name: string, directory?: string) =>
    computeModelIdentity({ readers: [{ name, path: directory }] }).hash;
  expect(computeHash('copy', path)).toBe(computeHash('dubia'));
  expect(computeHash('dubia-fast')).not.toBe(computeHash('dubia'));
  writeFiles(path, { 'large-recogniser.onnx': 'version https://git-lfs' });
  expect(computeHash('copy', path)).not.toBe(computeHash('dubia'));
  await expect(loadEnsemble({ readers: [{ name: 'copy', path }] })).rejects.toThrow(
    /large-recogniser.onnx: expected an ONNX model/,
  );
});

test('the presets cannot read together, because they share a network', async () => {
  const registry = new ModelRegistry(createTempDirectory());
  await expect(resolveReaders(registry, { model: ['dubia', 'Dubia-Fast'] }, () => {})).rejects.toThrow(/named twice/);
});

test('the API lists both presets, and the browser gets the fast one', async () => {
  const { get, send } = createTestServer();
  expect((await get('/api/models')).models.slice(0, 2)).toMatchObject([
    { name: 'dubia', state: 'bundled' },
    { name: 'dubia-fast', state: 'bundled' },
  ]);
  expect((await get('/api/settings')).models).toEqual(['dubia', 'dubia-fast']);
  expect((await send('GET', '/app/model/calibration.json')).text).toBe(FILES['calibration-fast.json']);
  expect((await send('GET', '/app/model/large-recogniser.onnx')).status).toBe(404);
});
