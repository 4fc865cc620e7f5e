import { UNDETERMINED_LANGUAGE } from '../../domain/languages.ts';
import { NgramModel } from './ngram-model.ts';

/** The weight of the pooled model in each character's probability. It bounds the cost of a misread character. */
const POOLED_WEIGHT = 0.1;

/** The evidence that one line gives about its language. */
export interface LanguageScores {
  characterCount: number;
  /** By BCP 47 tag: the log-likelihood ratio against all languages pooled, in nats. It is 0 for "und". */
  byLanguage: Record<string, number>;
}

interface DetectorHeader {
  alphabet: string[];
  /** The length of each language's trie, in file order. "und" is the pooled model. */
  byteLengths: Record<string, number>;
}

/** Scores text under a small n-gram model of each language. It ignores case, digits and punctuation. */
export class LanguageDetector {
  private readonly labelByCharacter: Map<string, number>;
  private readonly models = new Map<string, NgramModel>();
  private readonly pooledModel: NgramModel;

  /** `bytes` is one line of JSON (`DetectorHeader`), followed by the tries. */
  constructor(bytes: Uint8Array) {
    let offset = bytes.indexOf('\n'.charCodeAt(0)) + 1;
    const { alphabet, byteLengths }: DetectorHeader = JSON.parse(new TextDecoder().decode(bytes.subarray(0, offset)));
    this.labelByCharacter = new Map(alphabet.map((character, i) => [character, i + 1]));
    for (const [code, byteLength] of Object.entries(byteLengths)) {
      this.models.set(code, new NgramModel(bytes.subarray(offset, offset + byteLength), alphabet.length + 1));
      offset += byteLength;
    }
    const pooledModel = this.models.get(UNDETERMINED_LANGUAGE);
    if (!pooledModel) throw new Error(`byteLengths has no entry "${UNDETERMINED_LANGUAGE}"`);
    this.pooledModel = pooledModel;
  }

  scoreText(text: string): LanguageScores {
    const labels = this.encodeText(text);
    const pooled = getProbabilities(this.pooledModel, labels);
    const byLanguage: Record<string, number> = {};
    for (const [code, model] of this.models) {
      byLanguage[code] = getProbabilities(model, labels).reduce(
        (total, probability, i) => total + Math.log(1 + (1 - POOLED_WEIGHT) * (probability / pooled[i] - 1)),
        0,
      );
    }
    return { characterCount: labels.length, byLanguage };
  }

  /** Must agree with `to_detector_text` in training/language.py. */
  private encodeText(text: string): number[] {
    const characters = [...text.normalize('NFD').toLowerCase().replaceAll('v', 'u').replaceAll('j', 'i')];
    const knownCharacters = characters.map((character) => {
      if (this.labelByCharacter.has(character)) return character;
      return /[\p{L}\p{M}]/u.test(character) ? '' : ' ';
    });
    return [...knownCharacters.join('').replace(/ +/g, ' ').trim()].map(
      (character) => this.labelByCharacter.get(character) ?? 0,
    );
  }
}

function getProbabilities(model: NgramModel, labels: number[]): number[] {
  let state = model.startState;
  return labels.map((label) => {
    const probability = model.getProbability(state, label);
    state = model.nextState;
    return probability;
  });
}
