import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildFineTuneMetadata, includesTrainingData } from '../../src/finetuning/provenance.ts';
import { computeModelIdentity } from '../../src/models/model-identity.ts';
import { loadModel } from '../../src/models/node-runtime.ts';
import { parseTranscript } from '../../src/transcripts/parse/parse-transcript.ts';
import { runCli } from '../support/cli.ts';
import { readImageInProcess } from '../support/pages.ts';
import { getExpectedText, paintPage, SAMPLE_LINES } from '../support/painted-page.ts';
import { readDocument } from '../support/reviewed-document.ts';
import { createTempDirectory } from '../support/server.ts';

/** The third line is held out for validation, and the last one is never reviewed. */
const PAINTED_LINES = ['in zo? et', 'o?es sunt', 'zeta zel zo?', 'ho?o erat', 'a zel est', 'lux ?era', 'per zi? lux'];
const PAGE = await paintPage(PAINTED_LINES.join('\n'));
const LINES = PAINTED_LINES.map(getExpectedText);
/** The editor writes z with a character that the model lacks, and decides on n for the ambiguous glyph. */
const TRUTH = PAINTED_LINES.map((line) => line.replaceAll('z', 'ʒ').replaceAll('?', 'n'));
const REVIEWED_LINE_COUNT = 6;

async function readReviewedDocument(pageCount = 1, texts = TRUTH.slice(0, REVIEWED_LINE_COUNT)) {
  const document = await readDocument(
    Array(pageCount)
      .fill(PAGE)
      .map((image, i) => Buffer.concat([image, Buffer.alloc(i)])),
  );
  for (let page = 1; page <= pageCount && texts.length > 0; page++) await document.reviewLines(page, texts);
  const learn = async (body = {}) => (await document.send('POST', `${document.api}/learn`, body)).json;
  const getModelPath = (name: string) => join(document.dataDirectory, 'models', name);
  return { ...document, learn, getModelPath };
}

const hashModel = (path: string) => computeModelIdentity({ readers: [{ name: 'model', path }] }).hash;

test('corrections teach both networks a new character, and the model is listed, used and removed', async () => {
  const { send, get, api, learn, getLines, getModelPath } = await readReviewedDocument();
  const report = await learn();
  expect(report).toMatchObject({ kept: true, name: 'hand-gospel-of-john', corrected: 6, newLetters: ['ʒ'] });
  expect(report.trial.after).toBeLessThan(report.trial.before);
  expect((await get('/api/models')).models[2]).toMatchObject({
    name: report.name,
    state: 'learned',
    about: 'Learned from Gospel of John',
  });
  expect(readFileSync(join(getModelPath(report.name), 'learned.json'), 'utf8')).not.toContain('dubia-test');

  const { inferLarge, ...smallModel } = await loadModel(getModelPath(report.name));
  for (const infer of [smallModel.infer, inferLarge])
    expect((await readImageInProcess(PAGE, { runs: 1 }, 1, { ...smallModel, infer })).text).toBe(TRUTH.join('\n'));

  await send('POST', `${api}/read`, { model: report.name });
  const lines = await getLines();
  expect(lines.at(-1).generator.name).toBe(report.name);
  expect(lines.map((line) => line.body.value)).toEqual(TRUTH);

  expect((await send('DELETE', `/api/models/${report.name}`)).status).toBe(204);
  expect((await get('/api/settings')).models).toEqual(['dubia', 'dubia-fast']);
  expect(await getLines()).toEqual(lines);
});

test("a second scribe's model gets its own default name, and learning from the same lines again reuses it", async () => {
  const { learn, getModelPath } = await readReviewedDocument(2);
  const first = await learn({ pages: '1', model: 'dubia-fast' });
  const firstHash = hashModel(getModelPath(first.name));
  expect((await learn({ pages: '2', model: 'dubia-fast' })).name).toBe(`${first.name}-2`);
  expect(hashModel(getModelPath(first.name))).toBe(firstHash);
  expect((await learn({ pages: '2', model: 'dubia-fast' })).name).toBe(`${first.name}-2`);
});

test('other text under the same path and file names does not count as the same training data', () => {
  const buildDocument = (texts: string[]) => ({
    label: 'truth',
    location: '/truth',
    pages: [{ canvas: { id: '1.jpg' }, lines: texts.map((text) => ({ text, labelStatus: 'reviewed' })) }],
  });
  const metadata = buildFineTuneMetadata(buildDocument(SAMPLE_LINES.slice(0, 6)));
  expect(includesTrainingData(buildDocument(SAMPLE_LINES.with(0, 'corrected again')), metadata)).toBe(true);
  expect(includesTrainingData(buildDocument(SAMPLE_LINES.slice(6)), metadata)).toBe(false);
});

test('a model that is no better is not saved, and does not overwrite a learned model in the output directory', async () => {
  const { services, key, learn, reviewLines, dataDirectory } = await readReviewedDocument(2);
  const out = join(createTempDirectory(), 'model');
  const learnInto = async (pages: string, model: string) =>
    services.training.learn(await services.training.loadLabels(key, { pages }), { out, model });
  await reviewLines(2, LINES.slice(0, REVIEWED_LINE_COUNT));
  expect(await learn({ pages: '2', model: 'dubia-fast' })).toMatchObject({ kept: false, trial: { lines: 1 } });
  expect(existsSync(join(dataDirectory, 'models'))).toBe(false);

  expect(await learnInto('2', 'dubia')).toMatchObject({ kept: false, name: 'model' });
  expect(hashModel(out)).toBe(computeModelIdentity({ readers: [{ name: 'dubia' }] }).hash);
  expect(await learnInto('1', 'dubia-fast')).toMatchObject({ kept: true });
  expect(readdirSync(out).filter((file) => /large|fast/.test(file))).toEqual([]);
  const learnedHash = hashModel(out);
  expect(await learnInto('2', 'dubia-fast')).toMatchObject({ kept: false });
  expect(hashModel(out)).toBe(learnedHash);
});

test('missing corrections and unusable names are refused with their cause', async () => {
  const { send, api, learn } = await readReviewedDocument(1, []);
  expect((await learn()).detail).toMatch(/No line .* has been corrected or confirmed/);
  expect((await learn({ name: '../up' })).detail).toMatch(/cannot name a model/);
  for (const name of ['Dubia', 'dubia-fast', 'kraken-tiny'])
    expect((await learn({ name })).detail).toMatch(/belongs to another model/);
  expect((await send('GET', `${api}/export/truth`)).json.detail).toMatch(/has been reviewed yet/);
  expect((await send('DELETE', '/api/models/dubia-fast')).json.detail).toMatch(/cannot be removed/);
});

test('reviewed lines export as ground truth, and --out gets the base model from too few of them', async () => {
  const { key, dataDirectory, services } = await readReviewedDocument(1, TRUTH.slice(0, 3));
  const truthDirectory = createTempDirectory();
  const out = join(createTempDirectory(), 'model');
  await runCli('export', key, '--format', 'truth', '--out', truthDirectory, '--data', dataDirectory);
  expect(readdirSync(truthDirectory)).toEqual(['page-0001.jpg', 'page-0001.xml']);
  const { lines } = parseTranscript(readFileSync(join(truthDirectory, 'page-0001.xml'), 'utf8'), 'truth');
  expect(lines.map((line) => line.text)).toEqual(TRUTH.map((text, i) => (i < 3 ? text : '')));

  expect(await runCli('learn', truthDirectory, '--out', out, '--data', dataDirectory)).toMatchObject({
    status: 0,
    stdout: `${out}\n`,
    stderr: expect.stringMatching(/at least 5 corrected lines.*holds the old model/s),
  });
  const labels = await services.training.loadLabels(truthDirectory, {});
  await expect(services.training.learn(labels, { out: 'models' })).rejects.toThrow(
    /holds a model that was not learned/,
  );
});
