import { type Alphabet, UNKNOWN_LABEL } from '../ctc/alphabet.ts';
import { LanguageModel, LINE_BOUNDARY } from './language-model.ts';

/** The state inside text in a script that the source model lacks. */
const UNKNOWN_SCRIPT_STATE = -1;
/** The probability of every label in that state. It makes `LanguagePrior` neutral. */
const NEUTRAL_PROBABILITY = 0.1;
const SCRIPT_CHANGE_PROBABILITY = 1e-4;

/** Adapts a language model to a recogniser that has another alphabet. */
export class RemappedLanguageModel extends LanguageModel {
  readonly startState: number;
  private readonly source: LanguageModel;
  private readonly sourceAlphabet: Alphabet;
  /** For each label, its labels in the source alphabet, or undefined if that lacks one of its characters. */
  private readonly sourceLabels: (number[] | undefined)[];
  private readonly isLetter: boolean[];

  constructor(source: LanguageModel, sourceAlphabet: Alphabet, alphabet: Alphabet) {
    super();
    // Mapping through an intermediate alphabet would lose the characters that it lacks.
    const isRemapped = source instanceof RemappedLanguageModel;
    this.source = isRemapped ? source.source : source;
    this.sourceAlphabet = isRemapped ? source.sourceAlphabet : sourceAlphabet;
    const encoded = alphabet.characters.map((character) => this.sourceAlphabet.encode(character));
    this.sourceLabels = [
      [LINE_BOUNDARY],
      ...encoded.map((labels) => (labels.includes(UNKNOWN_LABEL) ? undefined : labels)),
    ];
    this.isLetter = [false, ...alphabet.characters.map((character) => /\p{L}/u.test(character))];
    this.startState = source.startState;
  }

  getProbability(state: number, label: number): number {
    const sourceLabels = this.sourceLabels[label];
    const isLetter = this.isLetter[label];
    if (state === UNKNOWN_SCRIPT_STATE && !(sourceLabels && isLetter)) {
      this.nextState = UNKNOWN_SCRIPT_STATE;
      return NEUTRAL_PROBABILITY;
    }
    if (!sourceLabels) {
      this.nextState = isLetter ? UNKNOWN_SCRIPT_STATE : 0;
      return isLetter ? SCRIPT_CHANGE_PROBABILITY : 10 * SCRIPT_CHANGE_PROBABILITY;
    }
    const logProbability = this.source.scoreLabels(Math.max(0, state), sourceLabels);
    this.nextState = this.source.nextState;
    return state === UNKNOWN_SCRIPT_STATE ? SCRIPT_CHANGE_PROBABILITY : Math.exp(logProbability);
  }

  getContextLength(state: number): number {
    return this.source.getContextLength(state);
  }
}
