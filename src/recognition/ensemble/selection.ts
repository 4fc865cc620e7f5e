// Selects one text from the hypotheses of several readers.

import { getRunTexts } from '../../domain/reading.ts';
import { computeEditDistance, diffSequences } from '../../text/align.ts';
import { splitWords } from '../../text/normalise.ts';
import { maxBy, mean, sum } from '../../util/numbers.ts';
import { Alphabet } from '../ctc/alphabet.ts';
import { LanguagePrior, type PriorSource } from '../language/prior.ts';
import { RemappedLanguageModel } from '../language/remapped-model.ts';

import type { LineHypotheses } from '../readers/hypotheses.ts';

/** Each scorer's weighted score for one text. The keys are stored in calibrations. */
export type ScoresByScorer = Record<string, number>;

/** The scores of every candidate that was evaluated for a line. */
export type CandidateScores = Map<string, ScoresByScorer>;

interface Scorer {
  name: string;
  weight: number;
  /** In nats. Undefined if it cannot score `text`, which then gets the mean score. */
  score(text: string): number | undefined;
}

export const LANGUAGE_SCORER = 'language';
/** The cost of one edit between a candidate and a reader's runs. */
const NATS_PER_EDIT = 8;
const LOG_PROBABILITY_WEIGHT = 0.25;
/** Lower bound (nats) on a scorer's standard deviation, so that z-scoring does not amplify noise. */
const MIN_STANDARD_DEVIATION = 1;
/** A reader's weight falls steeply once its runs differ in more than this fraction of their characters. */
const BASE_DISAGREEMENT = 0.03;
const MAX_RUNS = 8;
const MAX_MERGE_ROUNDS = 2;

const getMeanEditDistance = (text: string, runs: string[]): number =>
  mean(runs.map((run) => computeEditDistance(text, run)));

/** Each reader's weight on this line, which decreases as its runs disagree. The weights sum to 1. */
export function computeReaderWeights(readerHypotheses: LineHypotheses[]): number[] {
  if (readerHypotheses.length === 1) return [1];
  const readerWeights = readerHypotheses.map((hypotheses) => {
    const runs = getRunTexts(hypotheses).slice(0, MAX_RUNS);
    const disagreement =
      mean(runs.map((run) => getMeanEditDistance(run, runs))) / (mean(runs.map((run) => run.length)) || 1);
    // Empty runs agree trivially, so they lower the weight.
    const nonEmptyRatio = getRunTexts(hypotheses).filter(Boolean).length / hypotheses.runs.length;
    return ((nonEmptyRatio + 0.01) / (BASE_DISAGREEMENT + disagreement)) ** 3;
  });
  return readerWeights.map((weight) => weight / sum(readerWeights));
}

/** The hypotheses of the reader with the highest weight on this line. */
export function getLeadingHypotheses(readerHypotheses: LineHypotheses[]): LineHypotheses {
  const weights = computeReaderWeights(readerHypotheses);
  return readerHypotheses[maxBy([...weights.keys()], (i) => weights[i])];
}

/** Returns the language prior for any text made of the characters of `candidates`, in any script. */
function createLanguageScore(candidates: string[], { language, alphabet }: PriorSource): (text: string) => number {
  const candidateAlphabet = new Alphabet([...new Set(`${candidates.join('')} `.normalize('NFD'))]);
  const remapped = new RemappedLanguageModel(language, alphabet, candidateAlphabet);
  const prior = new LanguagePrior({ language: remapped, alphabet: candidateAlphabet, languageStrength: 1 });
  return (text) => prior.scoreLine(candidateAlphabet.encode(text));
}

function createReaderScorers(readerHypotheses: LineHypotheses[]): Scorer[] {
  const readerWeights = computeReaderWeights(readerHypotheses);
  return readerHypotheses.flatMap((hypotheses, i): Scorer[] => {
    const { computeLogLikelihood, getLogProbability } = hypotheses;
    if (computeLogLikelihood) return [{ name: `${i}.fit`, weight: readerWeights[i], score: computeLogLikelihood }];
    const runs = getRunTexts(hypotheses).slice(0, MAX_RUNS);
    const distanceScorer = {
      name: `${i}.runs`,
      weight: readerWeights[i],
      score: (text: string) => -NATS_PER_EDIT * getMeanEditDistance(text, runs),
    };
    return getLogProbability
      ? [
          distanceScorer,
          { name: `${i}.sureness`, weight: LOG_PROBABILITY_WEIGHT * readerWeights[i], score: getLogProbability },
        ]
      : [distanceScorer];
  });
}

/** Rescales a scorer so that `weight × score` is its weighted z-score over `candidates`. */
function standardizeScorer({ name, score, weight }: Scorer, candidates: string[]): Scorer {
  const scoreByText = new Map(candidates.map((text) => [text, score(text)]));
  const values = [...scoreByText.values()].filter((value) => value !== undefined);
  const meanScore = mean(values);
  const standardDeviation = Math.max(
    MIN_STANDARD_DEVIATION,
    Math.sqrt(mean(values.map((value) => (value - meanScore) ** 2))),
  );
  return {
    name,
    weight: weight / standardDeviation,
    score: (text) => (scoreByText.get(text) ?? score(text) ?? meanScore) - meanScore,
  };
}

export const sumWeightedScores = (scores: ScoresByScorer, selection: ScoresByScorer): number =>
  sum(Object.entries(scores).map(([name, score]) => score * (selection[name] ?? 1)));

/** Selects the candidate with the best total score, then merges in the words of others that improve it. */
export function selectCandidate(
  readerHypotheses: LineHypotheses[],

  selection: ScoresByScorer,
): { text: string; candidateScores: CandidateScores } {
  const candidates = [
    ...new Set(
      readerHypotheses.flatMap((hypotheses) =>
        [hypotheses.getBestText?.() ?? [], getRunTexts(hypotheses).slice(0, MAX_RUNS)].flat(),
      ),
    ),
  ];
  const candidateScores: CandidateScores = new Map();
  if (candidates.length < 2) return { text: candidates[0] ?? '', candidateScores };
  const readerScorers = createReaderScorers(readerHypotheses).map((scorer) => standardizeScorer(scorer, candidates));
  // The language score is not standardised: as a z-score it would dominate wherever one reader's output is noise.
  const weight = sum(readerScorers.map((scorer) => scorer.weight));
  const { context } = getLeadingHypotheses(readerHypotheses);
  const scorers = [
    ...readerScorers,
    { name: LANGUAGE_SCORER, weight, score: createLanguageScore(candidates, context) },
  ];
  const getTotalScore = (text: string): number => {
    const scores =
      candidateScores.get(text) ??
      Object.fromEntries(scorers.map((scorer) => [scorer.name, scorer.weight * (scorer.score(text) ?? 0)]));
    candidateScores.set(text, scores);
    return sumWeightedScores(scores, selection);
  };
  let text = maxBy(candidates, getTotalScore);
  for (let round = 0, previousText = ''; round < MAX_MERGE_ROUNDS && text !== previousText; round++) {
    previousText = text;
    for (const other of candidates) text = mergeBetterWords(text, other, getTotalScore);
  }
  return { text, candidateScores };
}

function mergeBetterWords(text: string, donorText: string, getTotalScore: (text: string) => number): string {
  let words = splitWords(text);
  const donorWords = splitWords(donorText);
  for (const { a, b } of diffSequences(words, donorWords).toReversed()) {
    const splices =
      a.to - a.from === b.to - b.from
        ? donorWords.slice(b.from, b.to).map((word, i) => [a.from + i, 1, [word]] as const)
        : [[a.from, a.to - a.from, donorWords.slice(b.from, b.to)] as const];
    for (const [index, count, insertedWords] of splices) {
      const changed = words.toSpliced(index, count, ...insertedWords);
      if (getTotalScore(changed.join(' ')) > getTotalScore(words.join(' '))) words = changed;
    }
  }
  return words.join(' ');
}
