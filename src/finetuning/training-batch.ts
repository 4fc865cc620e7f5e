// Samples, augments and packs training lines. One batch is one wide image that holds several lines side by side.
import type { GreyImage } from '../image/grey-image.ts';
import { createInputTensor, type InputTensor, NATIVE_INPUT_SHAPE } from '../image/input-tensor.ts';
import { NATIVE_MIN_STRETCH } from '../models/native-model.ts';
import { type Alphabet, UNKNOWN_LABEL } from '../recognition/ctc/alphabet.ts';
import { computeStretch } from '../recognition/readers/character-width.ts';
import { type Random, randomBetween } from '../util/random.ts';
import { encodeLine, hasImage, type TrainingSet } from './training-line.ts';

/** The shapes that the learner graphs were exported with. */
export const BATCH_FRAMES = 512;
export const MAX_LINES_PER_BATCH = 12;
/** Input columns per output frame. */
export const STRIDE = 4;
/** Blank frames between two lines of a batch. */
const GAP_FRAMES = 6;
/** The maximum fraction of samples that are pseudo-labelled. */
const MAX_AGREED_FRACTION = 0.3;

interface AugmentedLine {
  input: InputTensor;
  labels: number[];
}

export interface PackedLine extends AugmentedLine {
  startFrame: number;
}

/** Returns a function that produces the next batch. */
export function createBatchSampler(trainingSet: TrainingSet, alphabet: Alphabet, random: Random): () => PackedLine[] {
  const [corrected, agreed] = [trainingSet.corrected, trainingSet.agreed].map((lines) =>
    lines.filter((line) => hasImage(line) && !encodeLine(line, alphabet).includes(UNKNOWN_LABEL)),
  );
  const getNextCorrected = createShuffledCycle(corrected, random);
  const getNextAgreed = createShuffledCycle(agreed, random);
  // A few pseudo-labelled lines are sampled less often, so that they are not overfitted.
  const agreedFraction = MAX_AGREED_FRACTION * Math.min(1, agreed.length / corrected.length);
  const pending: AugmentedLine[] = [];
  return () => {
    while (pending.length < MAX_LINES_PER_BATCH) {
      const line = random() < agreedFraction ? getNextAgreed() : getNextCorrected();
      const image = line.images[Math.floor(random() * line.images.length)];
      pending.push(augmentLine(image, encodeLine(line, alphabet), random));
    }
    return packLines(pending);
  };
}

/** Samples without replacement, and starts again when all items have been returned. */
function createShuffledCycle<T>(items: T[], random: Random): () => T {
  let remaining: T[] = [];
  return () => {
    if (remaining.length === 0) remaining = [...items];
    return remaining.splice(Math.floor(random() * remaining.length), 1)[0];
  };
}

function augmentLine(image: GreyImage, labels: number[], random: Random): AugmentedLine {
  const sampleOffset = (maxOffset: number): number => randomBetween(random, -maxOffset, maxOffset);
  const zoom = Math.exp(sampleOffset(0.17));
  // An input tensor has 0.8 columns per column of the line image.
  const unstretchedFrames = (0.8 * image.width) / STRIDE;
  const stretch = computeStretch(labels.length, unstretchedFrames, NATIVE_MIN_STRETCH) * Math.exp(sampleOffset(0.15));
  const crop = { zoom, stretch, shift: sampleOffset(0.07), slant: sampleOffset(0.15) };
  return { labels, input: createInputTensor(image, crop, { ...NATIVE_INPUT_SHAPE, maxWidth: BATCH_FRAMES * STRIDE }) };
}

/** First-fit packing. Removes the packed lines from `pending`. */
function packLines(pending: AugmentedLine[]): PackedLine[] {
  const batch: PackedLine[] = [];
  let startFrame = 0;
  for (let index = 0; index < pending.length; ) {
    const endFrame = startFrame + pending[index].input.width / STRIDE;
    if (endFrame > BATCH_FRAMES) index++;
    else {
      batch.push({ ...pending.splice(index, 1)[0], startFrame });
      startFrame = endFrame + GAP_FRAMES;
    }
  }
  return batch;
}
