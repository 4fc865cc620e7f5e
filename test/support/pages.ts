// Reads images in this process, with the fake or the trained model as the test suite is configured.
import sharp from 'sharp';
import { getLineText } from '../../src/domain/reading.ts';
import { DEFAULT_SETTINGS, type Settings } from '../../src/domain/settings.ts';
import { decodeGreyImage } from '../../src/image/decode.ts';
import { loadModel } from '../../src/models/node-runtime.ts';
import { createSingleModelEnsemble, type Ensemble } from '../../src/recognition/ensemble/ensemble.ts';
import { readPage } from '../../src/recognition/read-page.ts';
import { computeEditDistance } from '../../src/text/align.ts';
import { mean } from '../../src/util/numbers.ts';
import { readDemoPage } from './cli.ts';

export const bundledModel = await loadModel();

/** `scale` is the number of canvas units per pixel. */
export async function readImageWithEnsemble(
  bytes: Uint8Array,
  ensemble: Ensemble,
  settings: Partial<Settings>,
  scale = 1,
) {
  const image = await decodeGreyImage(bytes, { maxPixels: 6e6 });
  const canvas = { id: 'page', width: scale * image.width, height: scale * image.height };
  const page = await readPage({ image, canvas, settings: { ...DEFAULT_SETTINGS, ...settings } }, ensemble);
  const lines = page.regions.flatMap((region) => region.lines);
  const words = lines.flatMap((line) => line.words);
  return {
    ...page,
    lines,
    words,
    text: lines.map(getLineText).join('\n'),
    confidentFraction: words.filter((word) => word.confidence > 0.8).length / (words.length || 1),
    confidence: mean(words.map((word) => word.confidence)),
  };
}

export const readImageInProcess = (
  bytes: Uint8Array,
  settings: Partial<Settings> = {},
  scale = 1,
  model = bundledModel,
) => readImageWithEnsemble(bytes, createSingleModelEnsemble(model), settings, scale);

export const computeErrorRate = (text: string, truth: string): number =>
  computeEditDistance(text, truth) / truth.length;

/** A few lines of the first demo page, for the trained model. */
export async function cropDemoPage(topFraction = 0.25): Promise<Buffer> {
  const image = sharp(readDemoPage(1));
  const { width, height } = await image.metadata();
  return image
    .extract({ left: 0, top: Math.round(topFraction * height), width, height: Math.round(0.16 * height) })
    .jpeg()
    .toBuffer();
}
