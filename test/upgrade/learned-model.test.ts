// The model that release 1.0.0 fine-tuned, and its calibration. Rebuilding the model needs the Git history.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openRecordedDirectory } from '../support/recorded-directory.ts';
import { RELEASE_1_0_0, unpackBundledModel, unpackLearnedModel } from '../support/stored-data.ts';

interface Word {
  body: { value: string };
  review?: string;
}

test('the learned model keeps its identity, reads the uploads again, and changes no reviewed word', async () => {
  const { get, send, services, documentId, model } = openRecordedDirectory((dataDirectory) =>
    unpackLearnedModel(RELEASE_1_0_0, dataDirectory),
  );
  const api = `/api/documents/${documentId}`;
  const listWords = async (): Promise<Word[]> =>
    (await get(`/api/annotations?document=${documentId}&limit=1000`)).items;
  const { models } = await get('/api/models');
  expect(models).toContainEqual(expect.objectContaining({ name: model, state: 'learned' }));
  const storedHashes = services.resources.store.$client.prepare(
    'select distinct model_hash from readings where model = ?',
  );
  const { modelHash } = services.models.buildReadingConfig(
    services.models.resolveReaders(model),
    services.reading.defaultSettings,
  );
  expect(storedHashes.pluck().all(model)).toEqual([modelHash]);

  const oldWords = await listWords();
  const source = services.documents.find(documentId).location;
  await services.reading.addSource({ source, allowFiles: true, pages: '1-2' });
  expect((await get(api)).progress).toMatchObject({ done: 2, queued: 0 });

  services.workers.start();
  await services.reading.addSource({ source, allowFiles: true, pages: '1-2', again: true });
  await send('GET', `${api}/events`);
  expect((await get(api)).progress).toMatchObject({ done: 2, failed: 1 });
  expect(storedHashes.pluck().all(model)).toEqual([modelHash]);
  const describeWords = (words: Word[]) => words.map(({ body, review }) => [body.value, review]);
  expect(describeWords(await listWords())).toEqual(describeWords(oldWords));
});

test('the calibration applies to the weights that it was fitted for, and to no others', async () => {
  const { services, dataDirectory, documentId, get, send } = openRecordedDirectory((directory) =>
    unpackBundledModel(RELEASE_1_0_0, join(directory, 'models', 'previous')),
  );
  const getCalibration = (model: string) =>
    services.resources.registry.getEnsembleConfig(services.models.resolveReaders(model)).fit;
  const [fileName] = readdirSync(join(dataDirectory, 'calibrations'));
  expect(getCalibration('previous')).toEqual(
    JSON.parse(readFileSync(join(dataDirectory, 'calibrations', fileName), 'utf8')),
  );
  expect(getCalibration('dubia')).toBeUndefined();

  services.workers.start();
  const source = services.documents.find(documentId).location;
  await services.reading.addSource({ source, allowFiles: true, pages: '1', model: 'previous' });
  await send('GET', `/api/documents/${documentId}/events`);
  const { items } = await get(`/api/annotations?document=${documentId}&canvas=1&granularity=line&limit=1`);
  expect(JSON.stringify(items)).toContain('previous');
});
