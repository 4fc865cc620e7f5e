// Reads a page with ground truth, and keeps each word's confidence features.
import type { CalibrationExample } from '../../src/calibration/fit-calibration.ts';
import type { WordReading } from '../../src/domain/reading.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../src/domain/settings.ts';
import {
  getExpectedWords,
  type LinePair,
  matchByPosition,
  type RecognisedWord,
} from '../../src/evaluation/line-matching.ts';
import type { ConfidenceFeatures } from '../../src/recognition/confidence/features.ts';
import { createSingleModelEnsemble } from '../../src/recognition/ensemble/ensemble.ts';
import type { Model } from '../../src/recognition/networks/model.ts';
import { readPage } from '../../src/recognition/read-page.ts';
import type { CalibrationPage } from './held-out-pages.ts';
import { type Degradation, degradeImage } from './labeled-pages.ts';

export type MeasuredWord = RecognisedWord & { agreement: number; features: ConfidenceFeatures };

export interface Condition {
  settings?: Partial<Settings>;
  degradation?: Degradation;
}

export interface PageResult extends Omit<CalibrationPage, 'load'> {
  pairs: LinePair<MeasuredWord>[];
}

export async function readCalibrationPage(
  { load, ...page }: CalibrationPage,
  model: Model,
  { settings, degradation }: Condition = {},
): Promise<PageResult> {
  const { image, truth } = await load();
  const canvas = { id: page.document, width: truth.width, height: truth.height };
  const featuresByWord = new Map<WordReading, ConfidenceFeatures>();
  const task = {
    image: degradation ? await degradeImage(image, degradation) : image,
    canvas,
    settings: { ...DEFAULT_SETTINGS, ...settings },
  };
  const { regions } = await readPage(task, createSingleModelEnsemble(model), {
    // Agreement depends on the temperature, so the bundled calibrations do not use it.
    onWord: (word, [{ agreement: _, ...features }]) => featuresByWord.set(word, features),
  });
  const words = regions
    .flatMap((region) => region.lines.flatMap((line) => line.words))
    .map((word): MeasuredWord => ({ ...word, features: featuresByWord.get(word) as ConfidenceFeatures }));
  const pairs = degradation?.isLegible === false ? [{ truth: '', words }] : matchByPosition(words, canvas, truth).pairs;
  return { ...page, pairs };
}

export function listExamples({ pairs }: PageResult): CalibrationExample[] {
  return pairs.flatMap((pair) =>
    getExpectedWords(pair).map((expected, index) => ({
      signals: pair.words[index].features,
      isCorrect: pair.words[index].text === expected,
    })),
  );
}
