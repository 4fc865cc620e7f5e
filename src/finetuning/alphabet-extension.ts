// Adds a class to a network's output layer (its head) for each character of the training text that it lacks.
import { Fault } from '../domain/errors.ts';
import { countValues } from '../recognition/confidence/agreement.ts';
import { Alphabet } from '../recognition/ctc/alphabet.ts';
import type { Recogniser } from '../recognition/networks/model.ts';
import { mapAlignedIndices } from '../text/align.ts';
import { reorderBidi } from '../text/direction.ts';
import { clamp, sampleEvenly } from '../util/numbers.ts';
import { MAX_CLASS_COUNT } from './trainer.ts';
import { encodeLine, hasImage, type TrainingLine } from './training-line.ts';
import { decodeGreedily } from './validation.ts';
import type { Weights } from './weights.ts';

/** A language model node stores its child count, which includes the line boundary, in one byte. */
const MAX_CHARACTER_COUNT = MAX_CLASS_COUNT - 2;
/** The bias of a padding column, which makes its probability negligible. */
const UNUSED_CLASS_BIAS = -30;
/** Added to a new class's bias, because the language model has seen it rarely and would otherwise override it. */
const NEW_CLASS_BIAS_BONUS = 2;
const SAMPLE_LINES_PER_CLASS = 8;

export function extendAlphabet(alphabet: Alphabet, lines: TrainingLine[]): Alphabet {
  const written = lines.flatMap(({ text }) => [...reorderBidi(text).text.normalize('NFD')]);
  const characters = [...new Set([...alphabet.characters, ...written])];
  if (characters.length <= MAX_CHARACTER_COUNT) return new Alphabet(characters);
  const newCount = characters.length - alphabet.characters.length;
  const maxNewCount = MAX_CHARACTER_COUNT - alphabet.characters.length;
  const problem = `The training lines have ${newCount} characters that the model lacks, and the limit is ${maxNewCount}`;
  throw new Fault('limit', `${problem}. Learn one script at a time.`);
}

const getHead = (weights: Weights): Float32Array[] =>
  ['head.weight', 'head.bias'].map((name) => weights.get(name) as Float32Array);

/** Returns a shallow copy of `weights` whose head is padded or truncated to `columnCount` classes. */
export function resizeHead(weights: Weights, columnCount: number): Weights {
  const [matrix, bias] = getHead(weights);
  const rowCount = matrix.length / bias.length;
  const copiedColumns = Math.min(columnCount, bias.length);
  const resized = new Float32Array(rowCount * columnCount);
  for (let row = 0; row < rowCount; row++)
    resized.set(matrix.subarray(row * bias.length, row * bias.length + copiedColumns), row * columnCount);
  return new Map([
    ...weights,
    ['head.weight', resized],
    ['head.bias', Float32Array.from({ length: columnCount }, (_, i) => bias[i] ?? UNUSED_CLASS_BIAS)],
  ]);
}

/** Removes the padding columns, and raises the bias of the new classes. */
export function finalizeHead(weights: Weights, baseAlphabet: Alphabet, alphabet: Alphabet): Weights {
  const finalWeights = resizeHead(weights, alphabet.classCount);
  const [, bias] = getHead(finalWeights);
  for (let label = baseAlphabet.classCount; label < alphabet.classCount; label++) bias[label] += NEW_CLASS_BIAS_BONUS;
  return finalWeights;
}

/**
 * Initializes each new class, in place, as a copy of the class that the base network reads instead (p for þ). A short
 * training run can separate two classes, but cannot learn one from zero weights.
 */
export async function initializeNewClasses(
  weights: Weights,
  base: Pick<Recogniser, 'alphabet' | 'infer'>,
  alphabet: Alphabet,
  lines: TrainingLine[],
): Promise<void> {
  const [matrix, bias] = getHead(weights);
  const encodedLines = lines.map((line) => ({ line, labels: encodeLine(line, alphabet) }));
  const occurrences = Map.groupBy(
    encodedLines.flatMap(({ labels }) => labels),
    (label) => label,
  );
  const countOccurrences = (label: number): number => occurrences.get(label)?.length ?? 0;
  const predictions = new Map<TrainingLine, number[]>();
  for (let label = base.alphabet.classCount; label < alphabet.classCount; label++) {
    const confusions: string[] = [];
    const examples = encodedLines.filter(({ line, labels }) => hasImage(line) && labels.includes(label));
    for (const { line, labels } of sampleEvenly(examples, SAMPLE_LINES_PER_CLASS)) {
      const predicted = predictions.get(line) ?? (await decodeGreedily(line, base.infer));
      predictions.set(line, predicted);
      for (const [i, predictedIndex] of mapAlignedIndices(labels, predicted).entries()) {
        if (labels[i] === label && predictedIndex >= 0 && predicted[predictedIndex] !== alphabet.spaceLabel)
          confusions.push(alphabet.characters[predicted[predictedIndex] - 1]);
      }
    }
    // A character that the base network skips starts from the most frequent mark or letter.
    const fallback = /\p{M}/u.test(alphabet.characters[label - 1]) ? '\u0303' : 'e';
    const [sourceLabel] = alphabet.encode(countValues(confusions)[0]?.value ?? fallback);
    for (let row = 0; row < matrix.length; row += bias.length) matrix[row + label] = matrix[row + sourceLabel];
    const logPriorRatio = Math.log(countOccurrences(label) / (1 + countOccurrences(sourceLabel)));
    bias[label] = bias[sourceLabel] + clamp(logPriorRatio, -4, 0);
  }
}
