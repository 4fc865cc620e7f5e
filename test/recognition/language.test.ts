import { globSync, mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/domain/settings.ts';
import { parseSettingsOverrides } from '../../src/domain/settings-schema.ts';
import { adaptLanguageData } from '../../src/finetuning/language-adaptation.ts';
import { decodeGreyImage } from '../../src/image/decode.ts';
import { loadNativeModel } from '../../src/models/native-model.ts';
import { openModelFiles } from '../../src/models/node-runtime.ts';
import type { ConfidenceFeatures } from '../../src/recognition/confidence/features.ts';
import { createSingleModelEnsemble } from '../../src/recognition/ensemble/ensemble.ts';
import { assignLanguages } from '../../src/recognition/language/language-assignment.ts';
import { LanguageDetector, type LanguageScores } from '../../src/recognition/language/language-detector.ts';
import { readPage } from '../../src/recognition/read-page.ts';
import { sum } from '../../src/util/numbers.ts';
import { runCli } from '../support/cli.ts';
import { writeFiles } from '../support/external-models.ts';
import { buildFakeDetector, buildFakeLanguageFiles, LANGUAGE_SAMPLES } from '../support/fake-languages.ts';
import { buildFakeModelFiles } from '../support/fake-model.ts';
import { readImageInProcess, bundledModel as singleLanguageModel } from '../support/pages.ts';
import { paintPage } from '../support/painted-page.ts';
import { createTempDirectory } from '../support/server.ts';

const temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'dubia-test-'));
afterAll(() => temporaryDirectory.remove());
const directory = writeFiles(temporaryDirectory.path, { ...buildFakeModelFiles(), ...buildFakeLanguageFiles() });
const files = openModelFiles({ name: 'multilingual', directory });
const model = await loadNativeModel(files);

/** The network reads `?` as u, with n almost as probable. */
const LATIN = LANGUAGE_SAMPLES.la.join('\n').replace('apud', 'ap?d');
const GERMAN = LANGUAGE_SAMPLES.de.join('\n').replaceAll('und', 'u?d');
const DANISH = LANGUAGE_SAMPLES.da.join('\n');

const readText = async (text: string, language?: string, readingModel = model) =>
  readImageInProcess(await paintPage(text, { format: 'png' }), { language }, 1, readingModel);
const getLanguages = ({ lines }: { lines: { language?: string }[] }) => lines.map((line) => line.language);

test("each line of a mixed page is decoded with its own language's model", async () => {
  const page = await readText(`${LATIN}\n${GERMAN}`);
  expect(getLanguages(page)).toEqual(['la', 'la', 'la', 'de', 'de', 'de']);
  expect(page.text.split('\n')).toEqual([...LANGUAGE_SAMPLES.la, ...LANGUAGE_SAMPLES.de]);
});

test.each([
  ['de', 'de', 'und das'],
  ['de-AT', 'de-AT', 'und das'],
  ['gmh', 'gmh', 'und das'],
  ['cy', 'cy', 'uud das'],
  ['und', undefined, 'uud das'],
])('language %s is published as %s, and reads "%s"', async (requested, published, expectedText) => {
  const page = await readText(`${DANISH}\nwort u?d das`, requested);
  expect(new Set(getLanguages(page))).toEqual(new Set([published]));
  expect(page.text).toContain(expectedText);
});

test('in a language without a model, the lexicon features are the same for every word', async () => {
  const collectFeatures = async (text: string): Promise<ConfidenceFeatures[]> => {
    const image = await decodeGreyImage(await paintPage(text, { format: 'png' }), { maxPixels: 6e6 });
    const features: ConfidenceFeatures[] = [];
    await readPage(
      { image, canvas: { id: '', ...image }, settings: DEFAULT_SETTINGS },
      createSingleModelEnsemble(model),
      {
        onWord: (_, [readerFeatures]) => features.push(readerFeatures),
      },
    );
    return features;
  };
  const danish = await collectFeatures(`${DANISH}\nordet og uerbum`);
  for (const name of ['known', 'documents', 'surprise', 'context', 'lineKnown', 'lineFluency'])
    expect(new Set(danish.map((features) => features[name].toFixed(6))).size, name).toBe(1);
  expect(danish[0]).toMatchObject({ hasLanguageModel: 0, pageLanguageFit: 0 });

  const latin = await collectFeatures(`${LATIN}\nuerbum erat ordet`);
  expect(latin.slice(-2).map((features) => features.known)).toEqual([1, 0]);
  expect(latin[0].hasLanguageModel).toBe(1);
  expect(latin[0].pageLanguageFit).toBeGreaterThan(0);
  expect(getLanguages(await readText(DANISH))).toEqual([undefined, undefined, undefined]);
});

test('only the languages of the page are loaded, once', async () => {
  const readFiles: string[] = [];
  const read = (file: string) => {
    readFiles.push(file);
    return files.read(file);
  };
  const lazyModel = await loadNativeModel({ ...files, read });
  readFiles.length = 0;
  await readText(LATIN, undefined, lazyModel);
  await readText(LATIN, undefined, lazyModel);
  expect(readFiles).toEqual(['language-la.br', 'lexicon-la.br']);
});

test('a model from release 1.0.0 detects no language, and publishes a requested one', async () => {
  expect(getLanguages(await readText('in principio', undefined, singleLanguageModel))).toEqual([undefined]);
  expect(getLanguages(await readText('in principio', 'la', singleLanguageModel))).toEqual(['la']);
});

test('fine-tuning adds phrases to the detected language and to the general model', async () => {
  const lines = [...LANGUAGE_SAMPLES.la, ...Array(8).fill('erat apnd deum')].map((text) => ({ text, images: [] }));
  const adapted = await adaptLanguageData(files, model, model.alphabet, lines);
  expect(Object.keys(adapted.files).sort()).toEqual(['language-la.br', 'language.br', 'lexicon-la.br', 'lexicon.br']);
  const savedDirectory = writeFiles(createTempDirectory(), {
    ...buildFakeModelFiles(),
    ...buildFakeLanguageFiles(),
    ...adapted.files,
  });
  const savedModel = await loadNativeModel(openModelFiles({ name: 'learned', directory: savedDirectory }));
  for (const language of [undefined, 'und'])
    expect((await readText(LATIN, language, savedModel)).text).toContain('apnd');
});

test('the command line stores and exports the language, and auto restores detection', async () => {
  const source = writeFiles(createTempDirectory(), { '1.png': await paintPage(LATIN, { format: 'png' }) });
  const data = createTempDirectory();
  const readLanguages = async (...flags: string[]) => {
    const out = createTempDirectory();
    const { status, stderr } = await runCli(
      'read',
      source,
      '--data',
      data,
      '--model',
      directory,
      '--workers',
      '1',
      '--out',
      out,
      ...flags,
    );
    expect(status, stderr).toBe(0);
    const [file] = globSync('**/annotations.json', { cwd: out }).filter((path) => !path.includes('viewer'));
    const { items } = JSON.parse(readFileSync(join(out, file), 'utf8'));
    return new Set(items.filter((item) => item.textGranularity !== 'block').map((item) => item.body.language));
  };
  expect(await readLanguages('--language', 'GER')).toEqual(new Set(['de']));
  expect(await readLanguages('--language', 'auto')).toEqual(new Set(['la']));
});

test.each(['german', '', 'de,la', 'de_AT', 'de-', 7])('language %j is rejected', (language) => {
  expect(() => parseSettingsOverrides({ language })).toThrow(/language.*expected a BCP 47 language tag/);
});

test('detection ignores case, digits and punctuation, and scores any text', () => {
  const detector = new LanguageDetector(buildFakeDetector());
  expect(detector.scoreText('12. Erat VERBUM, et!')).toEqual(detector.scoreText('erat uerbum et'));
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) =>
      Object.values(detector.scoreText(text).byLanguage).every(Number.isFinite),
    ),
  );
});

const createScores = (la: number, de: number, characterCount = 40): LanguageScores => ({
  characterCount,
  byLanguage: { und: 0, la, de },
});
const LATIN_LINES = Array(10).fill(createScores(12, -15));

test.each([
  ["an ambiguous line has the page's language", [...LATIN_LINES, createScores(-1, 3)], 0, 'la'],
  ['a clear line has its own language', [...LATIN_LINES, createScores(-15, 12)], 0, 'de'],
  ['a line without letters has the main language', [...LATIN_LINES, createScores(0, 0, 0)], 0, 'la'],
  ['one short word is undetermined', [createScores(2, 0, 4)], 0, 'und'],
  ['clean text that fits no language is undetermined', Array(10).fill(createScores(-1, -9)), -0.1, 'und'],
  ['misread text has the best fitting language', Array(10).fill(createScores(-1, -9)), -0.4, 'la'],
])('%s', (_, lines, sharpness, expectedLast) => {
  expect(assignLanguages(lines, sharpness).at(-1)).toBe(expectedLast);
});

test("a language model's probabilities sum to 1 after any text", async () => {
  const { language } = (await model.languageSet?.load('la')) ?? expect.unreachable();
  const classes = [...Array(model.alphabet.classCount).keys()];
  const sampleLabels = model.alphabet.encode(LANGUAGE_SAMPLES.la.join(' '));
  fc.assert(
    fc.property(fc.subarray(sampleLabels), (labels) => {
      const state = language.advanceState(language.startState, labels);
      expect(sum(classes.map((label) => language.getProbability(state, label)))).toBeCloseTo(1, 3);
    }),
  );
});
