// Fine-tunes a native model on lines of one hand, and validates the result on held-out lines.
import { MIN_FINE_TUNE_LINES, type ValidationResult } from '../domain/fine-tuning.ts';
import { createBatchedInference } from '../models/batched-inference.ts';
import type { ModelFiles } from '../models/model-files.ts';
import { ALPHABET_FILE, LARGE_NETWORK, type NetworkFiles, SMALL_NETWORK } from '../models/native-layout.ts';
import { loadNativeModel } from '../models/native-model.ts';
import { createNodeSession } from '../models/node-runtime.ts';
import type { Alphabet } from '../recognition/ctc/alphabet.ts';
import type { Recogniser } from '../recognition/networks/model.ts';
import { sampleEvenly, sum } from '../util/numbers.ts';
import { createSeededRandom } from '../util/random.ts';
import { extendAlphabet, finalizeHead, initializeNewClasses, resizeHead } from './alphabet-extension.ts';
import { adaptLanguageData } from './language-adaptation.ts';
import { filterPseudoLabels } from './pseudo-labels.ts';
import { loadLearner, MAX_CLASS_COUNT, NetworkTrainer } from './trainer.ts';
import { createBatchSampler } from './training-batch.ts';
import { countCharacters, encodeLine, hasImage, type TrainingLine, type TrainingSet } from './training-line.ts';
import { measureErrorRate } from './validation.ts';
import { interpolateWeights, writeWeights } from './weights.ts';

export interface FineTuneResult {
  /** Absent if there were too few lines to hold any out. */
  trial?: ValidationResult;
  newLetters: string[];
  /** The number of pseudo-labelled lines that were used. */
  agreed: number;
  /** The files that differ from the base model's. Absent unless validation improved. */
  files?: Record<string, Uint8Array>;
}

interface NetworkSpec {
  /** The member of `Recogniser` that runs this network. */
  key: 'infer' | 'inferLarge';
  networkFiles: NetworkFiles;
  /** Bounds the training time. */
  maxSteps: number;
  /** The relative duration of a step, for progress reports. */
  stepCost: number;
}

const NETWORKS: NetworkSpec[] = [
  { key: 'infer', networkFiles: SMALL_NETWORK, maxSteps: 220, stepCost: 1 },
  { key: 'inferLarge', networkFiles: LARGE_NETWORK, maxSteps: 110, stepCost: 3 },
];

const MAX_VALIDATION_LINES = 24;
/** The number of lines on which the base model's errors and conventions are estimated. */
const PROBE_LINES = 60;
/** The step count grows with what there is to learn. More steps would only make the model forget other hands. */
const STEPS = { base: 20, perError: 0.7, perNewCharacter: 5 };
/** The result is interpolated between the base weights (0) and the trained ones (1), which limits forgetting. */
const TRAINED_WEIGHT_RATIO = 0.75;
/** The fraction of the steps that is taken before validation. */
const VALIDATION_POINT = 0.55;
/** A gain of fewer characters on the validation lines may be noise. */
const MIN_CHARACTER_GAIN = 2;

interface NetworkRun extends NetworkSpec {
  trainer: NetworkTrainer;
  /** Returns the recogniser file with the current weights. */
  exportOnnx(): Uint8Array;
}

/**
 * Trains every network of the model without the validation lines, and validates them together, as they will read. If
 * that lowers the error rate, it continues on all lines.
 */
export async function fineTuneModel(
  files: ModelFiles,
  { corrected, agreed }: TrainingSet,
  onProgress: (fraction: number) => void,
): Promise<FineTuneResult> {
  const imagedLines = corrected.filter(hasImage);
  if (imagedLines.length < MIN_FINE_TUNE_LINES) return { newLetters: [], agreed: 0 };
  const validationInterval = Math.max(5, Math.ceil(imagedLines.length / MAX_VALIDATION_LINES));
  const validationLines = imagedLines.filter((_, i) => i % validationInterval === 2);
  const trainingLines = corrected.filter((line) => !validationLines.includes(line));

  const base = await loadNativeModel(files);
  const alphabet = extendAlphabet(base.alphabet, corrected);
  const pseudoLabelled = await filterPseudoLabels(agreed, sampleEvenly(imagedLines, PROBE_LINES), base, alphabet);
  const runs = await startNetworkRuns(files, base, alphabet, corrected);
  const random = createSeededRandom('lesson');
  const sumCosts = (steps: 'completedSteps' | 'totalSteps'): number =>
    sum(runs.map(({ trainer, stepCost }) => stepCost * trainer[steps]));
  const trainUntil = async (stepFraction: number, lines: TrainingLine[]): Promise<void> => {
    const sampleBatch = createBatchSampler({ corrected: lines, agreed: pseudoLabelled }, alphabet, random);
    for (const { trainer } of runs) {
      while (trainer.completedSteps < stepFraction * trainer.totalSteps) {
        await trainer.runStep(sampleBatch());
        onProgress(sumCosts('completedSteps') / sumCosts('totalSteps'));
      }
    }
  };

  await trainUntil(VALIDATION_POINT, trainingLines);
  const { languageData } = await adaptLanguageData(files, base, alphabet, trainingLines);
  const candidate: Recogniser = { ...base, ...languageData, alphabet };
  for (const { key, exportOnnx } of runs)
    candidate[key] = createBatchedInference(await createNodeSession(exportOnnx()), alphabet.classCount);
  const trial = {
    lines: validationLines.length,
    before: await measureErrorRate(base, validationLines),
    after: await measureErrorRate(candidate, validationLines),
  };
  if ((trial.before - trial.after) * countCharacters(validationLines) < MIN_CHARACTER_GAIN)
    return { trial, newLetters: [], agreed: pseudoLabelled.length };

  // The validation lines are oversampled, because the first phase has not seen them.
  await trainUntil(1, [...corrected, ...validationLines, ...validationLines]);
  return {
    trial,
    agreed: pseudoLabelled.length,
    newLetters: alphabet.characters.slice(base.alphabet.characters.length),
    files: {
      ...Object.fromEntries(runs.map(({ networkFiles, exportOnnx }) => [networkFiles.recogniser, exportOnnx()])),
      ...(await adaptLanguageData(files, base, alphabet, corrected)).files,
      [ALPHABET_FILE]: Buffer.from(`${JSON.stringify(alphabet.characters)}\n`),
    },
  };
}

async function startNetworkRuns(
  files: ModelFiles,
  base: Recogniser,
  alphabet: Alphabet,
  lines: TrainingLine[],
): Promise<NetworkRun[]> {
  const stepCount = await estimateStepCount(base, alphabet, lines.filter(hasImage));
  const runs: NetworkRun[] = [];
  for (const network of NETWORKS) {
    const infer = base[network.key];
    if (!infer) continue;
    const learner = await loadLearner(files, network.networkFiles);
    const initialWeights = resizeHead(learner.weights, MAX_CLASS_COUNT);
    await initializeNewClasses(initialWeights, { alphabet: base.alphabet, infer }, alphabet, lines);
    const trainer = new NetworkTrainer(learner, initialWeights, Math.min(network.maxSteps, stepCount));
    const exportOnnx = (): Uint8Array => {
      const weights = interpolateWeights(initialWeights, trainer.weights, TRAINED_WEIGHT_RATIO);
      return writeWeights(learner.onnx, finalizeHead(weights, base.alphabet, alphabet));
    };
    runs.push({ ...network, trainer, exportOnnx });
  }
  return runs;
}

async function estimateStepCount(base: Recogniser, alphabet: Alphabet, lines: TrainingLine[]): Promise<number> {
  const errorRate = await measureErrorRate({ ...base, inferLarge: undefined }, sampleEvenly(lines, PROBE_LINES), 1);
  const newLabels = lines
    .flatMap((line) => encodeLine(line, alphabet))
    .filter((label) => label >= base.alphabet.classCount);
  return Math.round(
    STEPS.base + STEPS.perError * errorRate * countCharacters(lines) + STEPS.perNewCharacter * newLabels.length,
  );
}
