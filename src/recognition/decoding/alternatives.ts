import type { Span } from '../../text/align.ts';
import { splitWords, toLexiconKey } from '../../text/normalise.ts';
import { sum } from '../../util/numbers.ts';
import { runBeamSearch } from '../ctc/beam-search.ts';
import { alignLabels, computeLogLikelihood } from '../ctc/forced-alignment.ts';
import { type Frames, sliceFrames } from '../ctc/frames.ts';
import type { DecodingContext } from '../language/decoding-context.ts';
import { LINE_BOUNDARY } from '../language/language-model.ts';
import { LanguagePrior } from '../language/prior.ts';
import { deduplicateLabels } from './best-hypothesis.ts';
import { averageCropScores, type CropFrames } from './crop-scores.ts';

/** One candidate for a word's slot, which includes the spaces around the word. */
export interface Alternative {
  labels: number[];
  /** The resulting text. It includes a neighbouring word if the space between them is removed. */
  value: string;
  /** Its log-likelihood in each crop. */
  logLikelihoods: number[];
  /** Their weighted mean. */
  imageScore: number;
  /** The language model's log-probability for it and the `LOOKAHEAD_LENGTH` labels that follow. */
  lmLogProbability: number;
  /** The sum of `getRarity` over its words and their neighbours. */
  rarity: number;
  score: number;
  share: number;
}

export interface WordAlternatives {
  /** The word's labels within the line. */
  word: Span;
  /** The same with the spaces around it. */
  slot: Span;
  /** The language model's state before `slot`. */
  state: number;
  current: Alternative;
  /** In descending order of score. It includes `current`. */
  alternatives: Alternative[];
}

export interface ScoredLine {
  labels: number[];
  words: WordAlternatives[];
  crops: CropFrames[];
  /** Each label's frames, in each crop. */
  spans: Span[][];
}

/** Every second crop is searched with this factor on the language prior, to propose more real words. */
const STRONG_PRIOR_STRENGTH = 2.2;
const MAX_REFINEMENT_ROUNDS = 2;
/** The number of labels after a word whose language model score is attributed to it. */
const LOOKAHEAD_LENGTH = 5;
const MAX_ALTERNATIVES = 24;

/** Finds and scores the alternatives of each word. `cache` reuses those whose surroundings are unchanged. */
export function scoreAlternatives(
  labels: number[],
  crops: CropFrames[],
  context: DecodingContext,
  cache = new Map<string, Alternative[]>(),
): ScoredLine {
  const line: ScoredLine = { labels, words: [], crops, spans: crops.map((frames) => alignLabels(frames, labels)) };
  let state = context.language.startState;
  for (let from = 0; from < labels.length; ) {
    const spaceIndex = labels.indexOf(context.alphabet.spaceLabel, from);
    const to = spaceIndex < 0 ? labels.length : spaceIndex;
    const slot = { from: Math.max(0, from - 1), to: Math.min(labels.length, to + 1) };
    const key = getCacheKey(line, slot, state, context.alphabet.spaceLabel);
    const scored = cache.get(key) ?? findAlternatives(line, slot, state, context);
    cache.set(key, scored);
    const wordAlternatives = {
      word: { from, to },
      slot,
      state,
      current: scored[0],
      alternatives: scored.toSorted((a, b) => b.score - a.score),
    };
    line.words.push(wordAlternatives);
    state = context.language.advanceState(state, labels.slice(wordAlternatives.slot.from, to));
    from = to + 1;
  }
  return line;
}

/** Replaces each word by its best alternative, and rescores. No single beam contains the best of every word. */
export function refineHypothesis(initialLabels: number[], crops: CropFrames[], context: DecodingContext): ScoredLine {
  const cache = new Map<string, Alternative[]>();
  let line = scoreAlternatives(initialLabels, crops, context, cache);
  for (let round = 0; round < MAX_REFINEMENT_ROUNDS; round++) {
    const labels = [...line.labels];
    let changedFrom = Infinity;
    for (const { slot, current, alternatives } of line.words.toReversed()) {
      if (alternatives[0] === current || slot.to > changedFrom) continue;
      labels.splice(slot.from, slot.to - slot.from, ...alternatives[0].labels);
      changedFrom = slot.from;
    }
    if (changedFrom === Infinity) break;
    line = scoreAlternatives(context.alphabet.trimSpaces(labels), crops, context, cache);
  }
  return line;
}

/** Covers all inputs of `findAlternatives`: the neighbours, the language model's state and the frame bounds. */
function getCacheKey({ labels, spans }: ScoredLine, slot: Span, state: number, spaceLabel: number): string {
  const from = slot.from > 0 ? labels.lastIndexOf(spaceLabel, slot.from - 1) + 1 : 0;
  const next = labels.indexOf(spaceLabel, slot.to + LOOKAHEAD_LENGTH);
  const frameBounds = spans.flatMap((cropSpans) =>
    [cropSpans[slot.from - 1], cropSpans[slot.to]].flatMap((span) => [span?.from, span?.to]),
  );
  return [state, slot.from - from, slot.to - from, frameBounds, labels.slice(from, next < 0 ? undefined : next)].join(
    ' ',
  );
}

/** The first element of the result is the current word. */
function findAlternatives(
  { labels, spans, crops }: ScoredLine,
  slot: Span,
  state: number,
  context: DecodingContext,
): Alternative[] {
  const { language, alphabet } = context;
  const prior = new LanguagePrior(context);
  const strongPrior = new LanguagePrior(context, STRONG_PRIOR_STRENGTH);
  const before = labels.slice(0, slot.from);
  const after = labels.slice(slot.to);
  const sliceCrops = (start: keyof Span, end: keyof Span): Frames[] =>
    crops.map((frames, i) =>
      sliceFrames(frames, spans[i][slot.from - 1]?.[start] ?? 0, spans[i][slot.to]?.[end] ?? frames.length),
    );

  const options = { width: 10, pruneRatio: 5e3, state };
  const beams = sliceCrops('to', 'from').map((frames, i) =>
    runBeamSearch(frames, { ...options, prior: i & 1 ? strongPrior : prior }),
  );
  const byRank = Array.from({ length: options.width }, (_, rank) =>
    beams.flatMap((beam) => beam.slice(rank, rank + 1)),
  ).flat();
  const replacements = byRank.map((beamLabels) =>
    toReplacement(beamLabels, before.length > 0, after.length > 0, alphabet.spaceLabel),
  );
  const candidates = deduplicateLabels([
    labels.slice(slot.from, slot.to),
    ...replacements.filter((beamLabels) => beamLabels !== undefined),
  ]);

  // The nearest label of each neighbour is aligned too, so that its frames are not scored against this word.
  const anchoredCrops = sliceCrops('from', 'to');
  const lookahead = [...after, LINE_BOUNDARY].slice(0, LOOKAHEAD_LENGTH);
  const previous = before.slice(before.lastIndexOf(alphabet.spaceLabel) + 1);
  const next = after.slice(0, [...after, alphabet.spaceLabel].indexOf(alphabet.spaceLabel));
  const alternatives = candidates.slice(0, MAX_ALTERNATIVES).map((replacement): Alternative => {
    const anchoredLabels = [...before.slice(-1), ...replacement, ...after.slice(0, 1)];
    const logLikelihoods = anchoredCrops.map((frames) => computeLogLikelihood(frames, anchoredLabels));
    const lmLogProbability = language.scoreLabels(state, [...replacement, ...lookahead]);
    const words = splitWords(alphabet.decode([...previous, ...replacement, ...next]));
    const rarity = sum(words.map((text) => getRarity(text, context)));
    const imageScore = averageCropScores(crops, logLikelihoods);
    const score = imageScore + prior.scoreLabels(lmLogProbability, replacement);
    const slotWords = words.slice(
      replacement[0] === alphabet.spaceLabel ? 1 : 0,
      replacement.at(-1) === alphabet.spaceLabel ? -1 : undefined,
    );
    return {
      labels: replacement,
      value: slotWords.join(' '),
      logLikelihoods,
      imageScore,
      lmLogProbability,
      rarity,
      score,
      share: 0,
    };
  });
  const maxScore = Math.max(...alternatives.map((alternative) => alternative.score));
  const total = sum(alternatives.map((alternative) => Math.exp(alternative.score - maxScore)));
  for (const alternative of alternatives) alternative.share = Math.exp(alternative.score - maxScore) / total;
  return alternatives;
}

/** 1 for a word that is not in the lexicon, decreasing towards 0 with its document count. */
const getRarity = (word: string, { lexicon }: DecodingContext): number =>
  1 / (1 + (lexicon.get(toLexiconKey(word)) ?? 0));

/** Normalises the spaces of a beam. Returns undefined if it only changes a neighbour, whose own slot covers that. */
function toReplacement(
  beamLabels: number[],
  hasBefore: boolean,
  hasAfter: boolean,
  spaceLabel: number,
): number[] | undefined {
  let labels = beamLabels.filter((label, i) => label !== spaceLabel || beamLabels[i - 1] !== spaceLabel);
  if (!hasBefore && labels[0] === spaceLabel) labels = labels.slice(1);
  if (!hasAfter && labels.at(-1) === spaceLabel) labels = labels.slice(0, -1);
  const joinsNeighbour = (hasBefore && labels[0] !== spaceLabel) || (hasAfter && labels.at(-1) !== spaceLabel);
  return joinsNeighbour && labels.slice(1, -1).includes(spaceLabel) ? undefined : labels;
}
