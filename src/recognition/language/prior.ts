import type { Alphabet } from '../ctc/alphabet.ts';
import type { LabelPrior } from '../ctc/beam-search.ts';
import { type LanguageModel, LINE_BOUNDARY } from './language-model.ts';

/** The weight of the language model's log-probability beside the recogniser's log-likelihood. */
const LANGUAGE_WEIGHT = 0.42;
/** Offsets the language model's cost per character, in nats. A space gets none, because it would split words. */
const INSERTION_BONUS = 0.95;

export interface PriorSource {
  language: LanguageModel;
  alphabet: Alphabet;
  /** A factor on the prior's log-weight. */
  languageStrength: number;
}

/** The term that a language model adds to a hypothesis's log-likelihood (shallow fusion). */
export class LanguagePrior implements LabelPrior {
  nextState = 0;
  private readonly language: LanguageModel;
  private readonly spaceLabel: number;
  private readonly strength: number;

  constructor({ language, alphabet, languageStrength }: PriorSource, strengthFactor = 1) {
    this.language = language;
    this.spaceLabel = alphabet.spaceLabel;
    this.strength = strengthFactor * languageStrength;
  }

  /** The term for `labels`, to which the language model gives `lmLogProbability`. */
  scoreLabels(lmLogProbability: number, labels: number[]): number {
    const characterCount = labels.reduce((count, label) => count + Number(label !== this.spaceLabel), 0);
    return this.computeLogWeight(lmLogProbability, characterCount);
  }

  scoreLine(labels: number[]): number {
    return this.scoreLabels(this.language.scoreLabels(this.language.startState, [...labels, LINE_BOUNDARY]), labels);
  }

  getWeight(state: number, label: number): number {
    const lmLogProbability = this.language.getLogProbability(state, label);
    this.nextState = this.language.nextState;
    return Math.exp(this.computeLogWeight(lmLogProbability, label === this.spaceLabel ? 0 : 1));
  }

  private computeLogWeight(lmLogProbability: number, characterCount: number): number {
    return this.strength * (LANGUAGE_WEIGHT * lmLogProbability + INSERTION_BONUS * characterCount);
  }
}
