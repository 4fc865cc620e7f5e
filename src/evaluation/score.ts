import { getLineText } from '../domain/reading.ts';
import { countValues } from '../recognition/confidence/agreement.ts';
import { alignSequences, computeEditDistance } from '../text/align.ts';
import { splitGraphemes, splitWords } from '../text/normalise.ts';
import { quantile, round, sum } from '../util/numbers.ts';
import { createSeededRandom } from '../util/random.ts';
import { type ConfidenceMetrics, computeConfidenceMetrics } from './confidence-metrics.ts';
import { getExpectedWords, type LinePair } from './line-matching.ts';

export interface Rate {
  value: number;
  /** The 95% bootstrap interval, over lines. */
  interval: [number, number];
}

export interface Scores extends ConfidenceMetrics {
  lines: number;
  words: number;
  characters: number;
  cer: Rate;
  wer: Rate;
  /** 1 − ½(mean word edits / 12 + mean character edits / 55), over lines. */
  score: number;
  /** The fraction of wrong words whose correct text is among their first five readings. */
  offered: number | null;
  confusions: { truth: string; read: string; count: number }[];
}

const BOOTSTRAP_SAMPLES = 10_000;
const MAX_CONFUSIONS = 30;
const OFFERED_READINGS = 5;

export function scoreLines(pairs: LinePair[]): Scores {
  const characterCounts = pairs.map(({ truth }) => [...truth].length);
  const wordCounts = pairs.map(({ truth }) => splitWords(truth).length);
  const characterEdits = pairs.map((pair) => computeEditDistance([...getLineText(pair)], [...pair.truth]));
  const wordEdits = pairs.map((pair) => computeEditDistance(splitWords(getLineText(pair)), splitWords(pair.truth)));
  const labeledWords = pairs.flatMap((pair) =>
    getExpectedWords(pair).map((expected, i) => {
      const { text, confidence, readings } = pair.words[i];
      const isOffered = readings.slice(0, OFFERED_READINGS).some(({ value }) => value === expected);
      return { confidence, isCorrect: text === expected, isOffered };
    }),
  );
  const wrongWords = labeledWords.filter((word) => !word.isCorrect);
  const offeredCount = wrongWords.filter((word) => word.isOffered).length;
  return {
    lines: pairs.length,
    words: sum(wordCounts),
    characters: sum(characterCounts),
    cer: computeErrorRate(characterEdits, characterCounts),
    wer: computeErrorRate(wordEdits, wordCounts),
    score: round(1 - (sum(wordEdits) / 12 + sum(characterEdits) / 55) / (2 * pairs.length), 4),
    offered: wrongWords.length > 0 ? round(offeredCount / wrongWords.length, 4) : null,
    ...computeConfidenceMetrics(labeledWords),
    confusions: countConfusions(pairs),
  };
}

/** Both arrays have one entry per line. */
function computeErrorRate(editCounts: number[], lengths: number[]): Rate {
  const random = createSeededRandom('bootstrap');
  const sampleRates = Float64Array.from({ length: BOOTSTRAP_SAMPLES }, () => {
    let editTotal = 0;
    let lengthTotal = 0;
    for (let i = 0; i < editCounts.length; i++) {
      const line = Math.floor(random() * editCounts.length);
      editTotal += editCounts[line];
      lengthTotal += lengths[line];
    }
    return editTotal / lengthTotal;
  });
  return {
    value: round(sum(editCounts) / sum(lengths), 4),
    interval: [round(quantile(sampleRates, 0.025), 4), round(quantile(sampleRates, 0.975), 4)],
  };
}

/** Missed lines are excluded, because they are errors of detection. */
function countConfusions(pairs: LinePair[]): Scores['confusions'] {
  const confusionKeys = pairs
    .filter((pair) => pair.words.length > 0)
    .flatMap((pair) => {
      const expected = splitGraphemes(pair.truth);
      const recognised = splitGraphemes(getLineText(pair));
      return alignSequences(expected, recognised).flatMap(([i, j]) =>
        expected[i] === recognised[j] ? [] : `${expected[i] ?? ''}\n${recognised[j] ?? ''}`,
      );
    });
  return countValues(confusionKeys)
    .slice(0, MAX_CONFUSIONS)
    .map(({ value, count }) => {
      const [truth, read] = value.split('\n');
      return { truth, read, count };
    });
}
