import type { Settings } from '../../domain/settings.ts';
import type { GreyImage } from '../../image/grey-image.ts';
import { reorderBidi } from '../../text/direction.ts';
import { predictConfidence } from '../confidence/calibration.ts';
import { getUncalibratedProbability } from '../confidence/features.ts';
import { computeSharpness, sampleLabels } from '../ctc/frames.ts';
import { refineHypothesis, type ScoredLine, scoreAlternatives } from '../decoding/alternatives.ts';
import { selectBestHypothesis } from '../decoding/best-hypothesis.ts';
import { scoreLabelsOnCrops } from '../decoding/crop-scores.ts';
import { loadDecodingContexts } from '../language/decoding-context.ts';
import type { Recogniser } from '../networks/model.ts';
import { CharacterWidthEstimator } from './character-width.ts';
import type { LineHypotheses } from './hypotheses.ts';
import { buildLineAnalysis } from './line-analysis.ts';
import { MAX_BUFFERED_LINES, type Reader } from './reader.ts';
import {
  completeRuns,
  inferFirstCrops,
  type LineInput,
  type LineRuns,
  type SamplingSettings,
  type StartedLine,
} from './runs.ts';

/** The maximum number of crops used for rescoring. More do not improve accuracy, and the cost is O(n²). */
const MAX_RESCORING_CROPS = 8;

type CtcHypotheses = Required<Omit<LineHypotheses, 'getLogProbability'>>;
type CtcSettings = SamplingSettings & Pick<Settings, 'language'>;

export function createCtcReader(recogniser: Recogniser): Reader {
  const { calibration } = recogniser;
  return {
    isCalibrated: calibration !== undefined,
    predictProbability: calibration
      ? (features) => predictConfidence(features, calibration)
      : getUncalibratedProbability,
    async *read({ lines, getLineImage, settings, createRandom }) {
      const widthEstimator = new CharacterWidthEstimator(recogniser);
      // A long page is split into equal groups, each of which has its language detected separately.
      const groupSize = Math.ceil(lines.length / Math.ceil(lines.length / MAX_BUFFERED_LINES));
      for (const indices of splitIntoChunks([...lines.keys()], groupSize)) {
        const inputs = indices.map((index) => ({
          lineImage: getLineImage(index),
          createRandom: (run: number) => createRandom(index, run),
        }));
        yield* recogniseLines(inputs, recogniser, settings, widthEstimator);
      }
    },
  };
}

/** Recognises one line on its own, and detects its language from that line only. */
export async function readLine(
  lineImage: GreyImage,
  recogniser: Recogniser,
  settings: CtcSettings,
  createRandom: LineInput['createRandom'],
): Promise<CtcHypotheses> {
  const widthEstimator = new CharacterWidthEstimator(recogniser);
  const [hypotheses] = await Array.fromAsync(
    recogniseLines([{ lineImage, createRandom }], recogniser, settings, widthEstimator),
  );
  return hypotheses;
}

/** The first crops of all lines determine their languages, so that detection needs no extra inference. */
async function* recogniseLines(
  inputs: LineInput[],
  recogniser: Recogniser,
  settings: CtcSettings,
  widthEstimator: CharacterWidthEstimator,
): AsyncGenerator<CtcHypotheses, void> {
  const startedLines: StartedLine[] = [];
  for (const batch of splitIntoChunks(inputs, recogniser.linesPerBatch))
    startedLines.push(...(await inferFirstCrops(batch, recogniser, settings, widthEstimator)));
  const drafts = startedLines.map(({ firstCrop, createRandom }) => ({
    text: recogniser.alphabet.decode(sampleLabels(firstCrop, 0, createRandom(0))),
    sharpness: computeSharpness(firstCrop),
  }));
  const contexts = await loadDecodingContexts(recogniser, drafts, settings.language);
  const lines = startedLines.map((line, i) => ({ ...line, context: contexts[i] }));
  for (const batch of splitIntoChunks(lines, recogniser.linesPerBatch)) {
    for (const runs of await completeRuns(batch, recogniser, settings)) yield buildHypotheses(runs);
  }
}

function* splitIntoChunks<T>(items: T[], chunkSize: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += chunkSize) yield items.slice(start, start + chunkSize);
}

function buildHypotheses({ runLabels, crops: allCrops, context }: LineRuns): CtcHypotheses {
  const crops = allCrops.slice(0, MAX_RESCORING_CROPS);
  const { alphabet } = context;
  const labelsByText = new Map<string, number[]>();
  const decodeLabels = (labels: number[]): string => {
    const { text } = reorderBidi(alphabet.decode(labels));
    labelsByText.set(text, labels);
    return text;
  };
  const encodeText = (text: string): number[] =>
    labelsByText.get(text) ?? alphabet.replaceUnknownLabels(alphabet.encode(reorderBidi(text).text), runLabels[0]);
  let bestLine: ScoredLine | undefined;
  return {
    runs: runLabels.map(decodeLabels),
    context,
    getBestText() {
      bestLine ??= refineHypothesis(selectBestHypothesis(runLabels, crops, context), crops, context);
      return decodeLabels(bestLine.labels);
    },
    computeLogLikelihood: (text) => scoreLabelsOnCrops(crops, encodeText(text)),
    analyzeText(text) {
      const labels = encodeText(text);
      const line = bestLine?.labels === labels ? bestLine : scoreAlternatives(labels, crops, context);
      return buildLineAnalysis(text, line, context);
    },
  };
}
