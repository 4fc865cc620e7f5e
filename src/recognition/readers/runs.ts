// Recognises each line several times. Each run has its own crop, except that on a line whose first runs agree, the
// remaining runs resample the frames of the first crops. A model's large network, if it has one, reads the first run's
// crop and every fourth after it.
import type { Settings } from '../../domain/settings.ts';
import type { GreyImage } from '../../image/grey-image.ts';
import { type CropAugmentation, IDENTITY_CROP } from '../../image/input-tensor.ts';
import { computeEditDistance } from '../../text/align.ts';
import { type Random, randomBetween } from '../../util/random.ts';
import { runBeamSearch } from '../ctc/beam-search.ts';
import { addGumbelNoise, type Frames, sampleLabels } from '../ctc/frames.ts';
import type { CropFrames } from '../decoding/crop-scores.ts';
import { type DecodingContext, getDefaultContext } from '../language/decoding-context.ts';
import { LanguagePrior } from '../language/prior.ts';
import type { CropRequest, Recogniser } from '../networks/model.ts';
import type { CharacterWidthEstimator } from './character-width.ts';

/** Runs agree if their edit distance is at most this fraction of their length. */
const MAX_DISAGREEMENT = 0.1;
/** Every line gets at least `count` crops, and at least `ratio` times its number of runs. */
const MIN_CROPS = { count: 3, ratio: 0.6 };
/** One crop is weaker evidence than all of them, so a run weights the language model more. */
const RUN_PRIOR_STRENGTH = 1.6;
/** The large network costs about five times as much as the small one. */
const RUNS_PER_LARGE_CROP = 4;

export type SamplingSettings = Pick<Settings, 'runs' | 'temperature' | 'select'>;

export interface LineInput {
  lineImage: GreyImage;
  /** Returns the same random stream for the same `run`. */
  createRandom(run: number): Random;
}

/** A line after its first crop, from which the page's language is detected. */
export interface StartedLine extends LineInput {
  firstCrop: Frames;
  /** The horizontal stretch for its other crops. */
  stretch: number;
}

export interface LineRuns {
  crops: CropFrames[];
  runLabels: number[][];
  context: DecodingContext;
}

/** Runs the network on the unaugmented crop of each line, in one batch, and updates `widthEstimator`. */
export async function inferFirstCrops(
  lines: LineInput[],
  recogniser: Recogniser,
  sampling: SamplingSettings,
  widthEstimator: CharacterWidthEstimator,
): Promise<StartedLine[]> {
  const crop = { ...IDENTITY_CROP, stretch: widthEstimator.stretch };
  const frames = await recogniser.infer(lines.map(({ lineImage }) => ({ lineImage, crop })));
  return lines.map((line, i) => {
    const labels = decodeRun(frames[i], getDefaultContext(recogniser), sampling, line.createRandom(0));
    const stretch = widthEstimator.addLine(labels.length, frames[i].length / crop.stretch);
    return { ...line, firstCrop: frames[i], stretch };
  });
}

/** Runs the network on the other crops of each line, and decodes all runs in the line's `context`. */
export async function completeRuns(
  lines: (StartedLine & { context: DecodingContext })[],
  recogniser: Recogniser,
  sampling: SamplingSettings,
): Promise<LineRuns[]> {
  const { runs, temperature } = sampling;
  const states = lines.map((line) => ({
    ...line,
    crops: [line.firstCrop] as CropFrames[],
    runLabels: [] as number[][],
  }));
  const inferLarge = async (requests: CropRequest[]): Promise<CropFrames[]> =>
    ((await recogniser.inferLarge?.(requests)) ?? []).map((frames) => ({ ...frames, isLarge: true }));
  const firstRequests = lines.map(({ lineImage, stretch }) => ({ lineImage, crop: { ...IDENTITY_CROP, stretch } }));
  for (const [i, frames] of (await inferLarge(firstRequests)).entries()) states[i].crops.unshift(frames);
  const extendRuns = async (runCount: number, linesNeedingCrops: typeof states): Promise<void> => {
    const requests = linesNeedingCrops.flatMap((line) =>
      Array.from({ length: runCount - line.crops.length }, (_, i) => {
        const run = line.crops.length + i;
        const isLarge = recogniser.inferLarge !== undefined && run % RUNS_PER_LARGE_CROP === 0;
        return { line, run, isLarge, lineImage: line.lineImage, crop: createAugmentation(run, line) };
      }),
    );
    for (const [isLarge, group] of Map.groupBy(requests, (request) => request.isLarge)) {
      const outputs = await (isLarge ? inferLarge(group) : recogniser.infer(group));
      for (const [i, { line, run }] of group.entries()) line.crops[run] = outputs[i];
    }
    for (const { crops, runLabels, context, createRandom } of states) {
      for (let run = runLabels.length; run < runCount; run++)
        runLabels.push(decodeRun(crops[run % crops.length], context, sampling, createRandom(run)));
    }
  };
  // At temperature 0, a second run on the same crop would repeat the first.
  const minCropCount = temperature > 0 ? Math.max(MIN_CROPS.count, Math.ceil(MIN_CROPS.ratio * runs)) : runs;
  await extendRuns(Math.min(runs, minCropCount), states);
  await extendRuns(runs, states.filter(hasDisagreement));
  return states;
}

const hasDisagreement = ({ runLabels }: LineRuns): boolean =>
  runLabels.some((labels) => computeEditDistance(labels, runLabels[0]) > MAX_DISAGREEMENT * labels.length);

function decodeRun(frames: Frames, context: DecodingContext, sampling: SamplingSettings, random: Random): number[] {
  const { alphabet, language } = context;
  if (sampling.select === 'medoid') return alphabet.trimSpaces(sampleLabels(frames, sampling.temperature, random));
  // With the language model, a run differs from the selected text only where there is a plausible alternative.
  const prior = new LanguagePrior(context, RUN_PRIOR_STRENGTH);
  const options = { width: 4, pruneRatio: 300, prior, state: language.startState };
  return alphabet.trimSpaces(runBeamSearch(addGumbelNoise(frames, sampling.temperature, random), options, 1)[0]);
}

/**
 * The augmentation for `run` ≥ 1. Each four consecutive runs are stratified over zoom (out, in) and shift (up, down).
 * Two consecutive runs have the same input width, so that they form one batch; the pairs alternate narrow and wide.
 */
function createAugmentation(run: number, { stretch, createRandom }: StartedLine): CropAugmentation {
  const random = createRandom(-2 * run);
  const pair = (run + 1) >> 1;
  const zoom = Math.exp((run & 1 ? 1 : -1) * randomBetween(random, 0.03, 0.15));
  const widthFactor = Math.exp((pair & 1 ? -1 : 1) * randomBetween(createRandom(1 - 2 * pair), 0.03, 0.12));
  return {
    zoom,
    shift: (run & 2 ? 1 : -1) * randomBetween(random, 0.01, 0.06),
    stretch: (stretch * widthFactor) / zoom,
    slant: (run & 2 ? 1 : -1) * randomBetween(random, 0, 0.08),
  };
}
