// Fits an ensemble to the user's ground truth: the scorer weights that select its text, and its confidence.
import type { ConfidenceCalibration, EnsembleCalibration, EnsembleConfig } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import type { Settings } from '../domain/settings.ts';
import { getExpectedWords, type LinePair } from '../evaluation/line-matching.ts';
import { scoreLines } from '../evaluation/score.ts';
import type { LabeledDocument } from '../finetuning/labeled-document.ts';
import { loadEnsemble, type RuntimeOptions } from '../models/load-ensemble.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { predictConfidence } from '../recognition/confidence/calibration.ts';
import { type Ensemble, isCalibrated } from '../recognition/ensemble/ensemble.ts';
import { LANGUAGE_SCORER, type ScoresByScorer } from '../recognition/ensemble/selection.ts';
import { clamp, maxBy, mean } from '../util/numbers.ts';
import { type ObservedWord, observePage, type PageObservations, selectCalibrationPages } from './calibration-pages.ts';
import { type CalibrationExample, fitCalibration } from './fit-calibration.ts';
import { fitScorerWeights } from './scorer-weights.ts';

/** The minimum number of wrong words, and of correct ones. */
const MIN_EXAMPLES_PER_CLASS = 15;
const FOLD_COUNT = 5;
/** The language model weights that are tried for a single recogniser. */
const LANGUAGE_FACTORS = [1, 0.5, 1.6];
/** New scorer weights must remove this fraction of the errors. A smaller gain is likely to be overfitting. */
const MIN_RELATIVE_GAIN = 0.02;

export interface CalibrationMetrics {
  characterErrorRate: number;
  calibrationError: number;
  auroc: number | null;
}

export interface CalibrationReport {
  pages: number;
  words: number;
  /** With the current calibration. */
  before: CalibrationMetrics;
  /** With the new calibration, cross-validated. */
  after: CalibrationMetrics;
  /** Absent unless it is better than the current calibration. */
  fit?: EnsembleCalibration;
}

interface CalibrationContext {
  /** Includes the result of an earlier calibration, which the new one has to beat. */
  config: EnsembleConfig;
  fetcher: Fetcher;
  runtime: RuntimeOptions;
  settings: Settings;
}

/** One reading of all pages. */
interface Pass extends PageObservations {
  selection: ScoresByScorer;
}

export async function calibrateEnsemble(
  context: CalibrationContext,
  documents: LabeledDocument[],
  onProgress: (fraction: number) => void,
): Promise<CalibrationReport> {
  const { config, runtime } = context;
  const { readers } = config;
  const pages = selectCalibrationPages(documents, readers);
  // A single recogniser does not score candidates. Its only weight is tried by reading the pages again.
  const isSingleRecogniser = readers.length === 1 && !readers[0].endpoint;
  const totalReadCount = pages.length * (isSingleRecogniser ? LANGUAGE_FACTORS.length : 2);
  let readCount = 0;
  const runPass = async (ensemble: Ensemble, collectsCandidates = false): Promise<Pass> => {
    const pass: Pass = { selection: ensemble.calibration?.selection ?? {}, pairs: [], candidates: [] };
    for (const page of pages) {
      onProgress(readCount++ / totalReadCount);
      const { pairs, candidates } = await observePage(page, ensemble, context, collectsCandidates);
      pass.pairs.push(...pairs);
      pass.candidates.push(...candidates);
    }
    return pass;
  };

  const currentEnsemble = await loadEnsemble(config, runtime);
  const baseline = await runPass(currentEnsemble, !isSingleRecogniser);
  checkClassCounts(toExamples(baseline.pairs));
  const selections = isSingleRecogniser
    ? LANGUAGE_FACTORS.map((factor) => ({ [LANGUAGE_SCORER]: factor }))
    : [fitScorerWeights(baseline.candidates)];
  const passes = [baseline];
  for (const selection of selections.filter((candidate) => !areWeightsEqual(candidate, baseline.selection)))
    passes.push(await runPass(await loadEnsemble({ readers, fit: { selection } }, runtime)));
  const best = maxBy(
    passes,
    (pass) => -computeMetrics(pass.pairs).characterErrorRate * (pass === baseline ? 1 - MIN_RELATIVE_GAIN : 1),
  );

  const validated = crossValidate(best.pairs);
  const isImprovement =
    best !== baseline || !isCalibrated(currentEnsemble) || computeLogLoss(validated) < computeLogLoss(baseline.pairs);
  const examples = toExamples(best.pairs);
  return {
    pages: pages.length,
    words: examples.length,
    before: computeMetrics(baseline.pairs),
    after: computeMetrics(validated),
    fit: isImprovement ? { selection: best.selection, confidence: fitLinearCalibration(examples) } : undefined,
  };
}

/** A missing weight is 1. */
const areWeightsEqual = (a: ScoresByScorer, b: ScoresByScorer): boolean =>
  Object.keys({ ...a, ...b }).every((scorer) => (a[scorer] ?? 1) === (b[scorer] ?? 1));

function checkClassCounts(examples: CalibrationExample[]): void {
  const wrongCount = examples.filter((example) => !example.isCorrect).length;
  if (Math.min(wrongCount, examples.length - wrongCount) >= MIN_EXAMPLES_PER_CLASS) return;
  const requirement = `A calibration needs ${MIN_EXAMPLES_PER_CLASS} wrong words and as many right ones`;
  throw new Fault('input', `${requirement}, and ${wrongCount} of these ${examples.length} are wrong. Give more pages.`);
}

function toExamples(pairs: LinePair<ObservedWord>[]): (CalibrationExample & { confidence: number })[] {
  return pairs.flatMap((pair) =>
    getExpectedWords(pair).map((expected, i) => ({ ...pair.words[i], isCorrect: pair.words[i].text === expected })),
  );
}

/** A few pages are too little data for a hidden layer. */
const fitLinearCalibration = (examples: CalibrationExample[]): ConfidenceCalibration =>
  fitCalibration(examples, { hiddenUnitCount: 0, weightDecay: 2 / examples.length });

/** Replaces each word's confidence by the prediction of a fit that excludes its fold of consecutive lines. */
function crossValidate(pairs: LinePair<ObservedWord>[]): LinePair<ObservedWord>[] {
  const getFold = (lineIndex: number): number => Math.floor((FOLD_COUNT * lineIndex) / pairs.length);
  const fits = Array.from({ length: FOLD_COUNT }, (_, fold) =>
    fitLinearCalibration(toExamples(pairs.filter((_, lineIndex) => getFold(lineIndex) !== fold))),
  );
  return pairs.map((pair, lineIndex) => ({
    ...pair,
    words: pair.words.map((word) => ({
      ...word,
      confidence: predictConfidence(word.signals, fits[getFold(lineIndex)]),
    })),
  }));
}

function computeLogLoss(pairs: LinePair<ObservedWord>[]): number {
  const likelihoods = toExamples(pairs).map(({ confidence, isCorrect }) => (isCorrect ? confidence : 1 - confidence));
  return mean(likelihoods.map((likelihood) => -Math.log(clamp(likelihood, 1e-3, 1))));
}

function computeMetrics(pairs: LinePair[]): CalibrationMetrics {
  const { cer, calibrationError, auroc } = scoreLines(pairs);
  return { characterErrorRate: cer.value, calibrationError, auroc };
}
