import type { Flag, LineReading, WordReading } from '../domain/reading.ts';
import { getBoundingBox, type Point, scaleBox, scalePoint, unionBoxes } from '../geometry/box.ts';
import { mixesScripts, splitWords } from '../text/normalise.ts';
import { clamp, round } from '../util/numbers.ts';
import { alignRun, countValues, detectDroppedOrRepeatedText } from './confidence/agreement.ts';
import { buildEnsembleFeatures, predictEnsembleConfidence, type ReaderWordScore } from './confidence/calibration.ts';
import { estimateWrongCharacters } from './confidence/characters.ts';
import {
  type ConfidenceFeatures,
  computeAgreementFeature,
  computeLineFeatures,
  type TextStatistics,
} from './confidence/features.ts';
import { type Ensemble, isCalibrated } from './ensemble/ensemble.ts';
import type { RecognisedLine } from './ensemble/merge-line.ts';
import { buildWordReadings } from './ensemble/word-readings.ts';
import type { PageTask } from './page-task.ts';
import type { RankedAlternative } from './readers/hypotheses.ts';

/** Confidence 1 is reserved for words that a person has reviewed. */
const MAX_CONFIDENCE = 0.999;
/** A word with mixed scripts almost always contains a misread homoglyph. */
const MIXED_SCRIPT_FACTOR = 0.1;

/** Receives the features behind a word's confidence: each reader's, and the ensemble's. */
export type WordObserver = (
  word: WordReading,
  readerFeatures: ConfidenceFeatures[],
  ensembleFeatures: ConfidenceFeatures,
) => void;

/**
 * Computes the agreement, confidence and readings of a line's words, and converts its geometry to canvas units.
 * `pageStatistics` has one entry for each reader.
 */
export function buildLineReading(
  line: RecognisedLine,
  pageStatistics: TextStatistics[],
  task: PageTask,
  ensemble: Ensemble,
  onWord?: WordObserver,
): LineReading {
  const { text, readerResults } = line;
  const { image, canvas } = task;
  const runs = readerResults.flatMap((result) => result.runs);
  const runWordsByReader = readerResults.map((result) =>
    result.runs.flatMap((run) => (run === null ? [] : [alignRun(text, run).words])),
  );
  const lineFeatures = readerResults.map((result, reader) =>
    computeLineFeatures(line, result.statistics, pageStatistics[reader]),
  );
  const words = splitWords(text).map((value, i): WordReading => {
    const runTexts = runWordsByReader.map((runWords) => runWords.map((run) => run[i]));
    const agreementCounts = runTexts.map((texts) => texts.filter((other) => other === value).length);
    const scores = readerResults.map(({ words: { [i]: word }, runs, weight }, reader): ReaderWordScore => {
      const features = Object.assign(word.features, lineFeatures[reader], {
        agreement: computeAgreementFeature(agreementCounts[reader], runs.length),
      });
      return {
        features,
        weight,
        probability: word.hasUnknownCharacter ? undefined : ensemble.readers[reader].predictProbability(features),
      };
    });
    const hasMixedScripts = mixesScripts(value);
    const confidence =
      predictEnsembleConfidence(scores, ensemble.calibration?.confidence) * (hasMixedScripts ? MIXED_SCRIPT_FACTOR : 1);
    const alternatives = readerResults.flatMap((result, reader) =>
      weightAlternatives(result.words[i].alternatives, runTexts[reader], result.weight),
    );
    const readings = buildWordReadings(value, alternatives, runTexts.flat());
    const scoredWord = { text: value, confidence: Math.min(MAX_CONFIDENCE, round(confidence, 3)), readings };
    const word = {
      ...scoredWord,
      wrongCharacters: estimateWrongCharacters(scoredWord),
      box: scaleBox(line.wordBoxes[i], image, canvas),
      agreement: runTexts.flat().filter((other) => other === value).length / runs.length,
      flags: [...(hasMixedScripts ? ['mixed-script' as const] : []), ...getEnsembleFlags(ensemble)],
    };
    onWord?.(
      word,
      scores.map((score) => score.features),
      buildEnsembleFeatures(scores),
    );
    return word;
  });
  const toCanvasPoint = (point: Point): Point => {
    const [x, y] = scalePoint(point, image, canvas);
    return [clamp(Math.round(x), 0, canvas.width), clamp(Math.round(y), 0, canvas.height)];
  };
  return {
    language: line.language,
    box: unionBoxes([scaleBox(getBoundingBox(line.outline), image, canvas), ...words.map((word) => word.box)]),
    baseline: line.baseline.map(toCanvasPoint),
    outline: line.outline.map(toCanvasPoint),
    flags: [...detectDroppedOrRepeatedText(text, runs), ...getEnsembleFlags(ensemble)],
    runs,
    words,
  };
}

export const getEnsembleFlags = (ensemble: Ensemble): Flag[] => (isCalibrated(ensemble) ? [] : ['uncalibrated']);

/** Applies the reader's `weight`. A reader that cannot score alternatives contributes the texts of its runs. */
function weightAlternatives(
  alternatives: RankedAlternative[],
  runTexts: string[],
  weight: number,
): RankedAlternative[] {
  const countRunTexts = (): RankedAlternative[] =>
    countValues(runTexts).map(({ value, count }) => ({ value, share: count / runTexts.length, rankScore: 0 }));
  return (alternatives.length > 0 ? alternatives : countRunTexts()).map(({ value, share, rankScore }) => ({
    value,
    share: share * weight,
    rankScore: rankScore + Math.log(weight),
  }));
}
