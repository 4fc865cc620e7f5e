// Reads training lines with a model, to measure it.
import { DEFAULT_SETTINGS } from '../domain/settings.ts';
import { IDENTITY_CROP } from '../image/input-tensor.ts';
import { sampleLabels } from '../recognition/ctc/frames.ts';
import type { Recogniser } from '../recognition/networks/model.ts';
import { readLine } from '../recognition/readers/ctc-reader.ts';
import { computeEditDistance } from '../text/align.ts';
import { mean, round } from '../util/numbers.ts';
import { createSeededRandom } from '../util/random.ts';
import { countCharacters, type TrainingLine } from './training-line.ts';

/** The best path of one network on the line's first image, without a language model. */
export async function decodeGreedily({ images }: TrainingLine, infer: Recogniser['infer']): Promise<number[]> {
  const [frames] = await infer([{ lineImage: images[0], crop: IDENTITY_CROP }]);
  return sampleLabels(frames, 0, () => 0);
}

/**
 * The character error rate of the selected text, averaged with that of the runs. On a few lines, the selected text
 * alone has too few errors to distinguish two models.
 */
export async function measureErrorRate(
  model: Recogniser,
  lines: TrainingLine[],
  runCount = DEFAULT_SETTINGS.runs,
): Promise<number> {
  const settings = { ...DEFAULT_SETTINGS, runs: runCount };
  let errorCount = 0;
  for (const [lineIndex, { text, images }] of lines.entries()) {
    const createRandom = (run: number) => createSeededRandom('trial', lineIndex, run);
    const hypotheses = await readLine(images[images.length - 1], model, settings, createRandom);
    const countErrors = (predicted: string | null): number =>
      computeEditDistance((predicted ?? '').normalize('NFD'), text.normalize('NFD'));
    errorCount += (countErrors(hypotheses.getBestText()) + mean(hypotheses.runs.map(countErrors))) / 2;
  }
  return round(errorCount / countCharacters(lines), 4);
}
