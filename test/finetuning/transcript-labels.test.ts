import { expect, test } from 'vitest';
import { observePage } from '../../src/calibration/calibration-pages.ts';
import { DEFAULT_READERS } from '../../src/domain/ensemble.ts';
import { DEFAULT_SETTINGS } from '../../src/domain/settings.ts';
import { buildTrainingSet } from '../../src/finetuning/training-set.ts';
import type { Point } from '../../src/geometry/box.ts';
import { loadEnsemble } from '../../src/models/load-ensemble.ts';
import { writeFiles } from '../support/external-models.ts';
import { paintPage } from '../support/painted-page.ts';
import { createTempDirectory, createTestServer } from '../support/server.ts';
import { buildPageXml, buildRegion } from '../transcripts/support.ts';

const TEXTS = ['In principio erat uerbum', 'et deus', 'Omnia per ipsum', 'lux'];
const IMAGE = await paintPage(TEXTS.join('\n'));
const SIZE = { width: 608, height: 320 };
const BASELINES = TEXTS.map((text, row) => [64, 64 + 20 * text.length].map((x): Point => [x, 64 + 64 * row]));

const buildXml = (baselines: Point[][], size = SIZE): string =>
  buildPageXml(buildRegion(baselines.map((baseline, row) => ({ baseline, text: TEXTS[row] }))), size);

const FILES = {
  'coordinates from before an EXIF rotation': buildXml(
    BASELINES.map((baseline) => baseline.map(([x, y]) => [y, SIZE.width - x])),
    { width: SIZE.height, height: SIZE.width },
  ),
  'reversed baselines': buildXml(BASELINES.map((baseline) => baseline.toReversed())),
};

async function loadLabels({ services }: ReturnType<typeof createTestServer>, xml: string) {
  const { fetcher, runner } = services.resources;
  const document = await services.training.loadLabels(
    writeFiles(createTempDirectory(), { '1.jpg': IMAGE, '1.xml': xml }),
    {},
  );
  const { location, pages } = document;
  return {
    getTrainingSet: () =>
      buildTrainingSet(document, fetcher, (canvas, settings) =>
        runner.readImmediately({
          canvas,
          location,
          job: services.models.buildReadingConfig(DEFAULT_READERS, settings),
        }),
      ),
    getObservations: async () => {
      const ensemble = await loadEnsemble({ readers: DEFAULT_READERS }, {});
      return observePage({ ...pages[0], location }, ensemble, { fetcher, settings: DEFAULT_SETTINGS }, true);
    },
  };
}

test('fine-tuning and calibration use the fitted lines of a file with defective geometry', async () => {
  const server = createTestServer();
  const expectedSet = await (await loadLabels(server, buildXml(BASELINES))).getTrainingSet();
  expect(expectedSet.corrected.map(({ text, images }) => [text, images.length])).toEqual(
    TEXTS.map((text) => [text, 2]),
  );
  for (const [defect, xml] of Object.entries(FILES)) {
    const { getTrainingSet, getObservations } = await loadLabels(server, xml);
    expect(await getTrainingSet(), defect).toEqual(expectedSet);
    const { pairs, candidates } = await getObservations();
    const textPairs = pairs.map(({ truth, words }) => [truth, words.map(({ text }) => text).join(' ')]);
    expect(textPairs, defect).toEqual(TEXTS.map((text) => [text, text]));
    expect(candidates, defect).toHaveLength(TEXTS.length);
  }
});

test('fine-tuning and calibration refuse a file that cannot be fitted', async () => {
  const shortBaselines = BASELINES.map(([[, y]]) => [5, 25].map((x): Point => [x, y]));
  const { getTrainingSet, getObservations } = await loadLabels(createTestServer(), buildXml(shortBaselines));
  await expect(getTrainingSet()).rejects.toThrow('1.xml cannot be fitted to its page');
  await expect(getObservations()).rejects.toThrow('1.xml cannot be fitted to its page');
});
