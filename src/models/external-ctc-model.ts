// Runs a third-party CTC recogniser as its descriptor specifies.
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { decodeText } from '../domain/text-decoding.ts';
import { createInputTensor, type InputTensor } from '../image/input-tensor.ts';
import { Alphabet } from '../recognition/ctc/alphabet.ts';
import { applySoftmax, type Frames, toFrames } from '../recognition/ctc/frames.ts';
import { remapLanguageData } from '../recognition/language/language-data.ts';
import type { CropRequest, Recogniser } from '../recognition/networks/model.ts';
import { clamp, sum } from '../util/numbers.ts';
import type { CtcDescriptor, FileValue } from './descriptor.ts';
import { createUnusableModelError, type ModelFiles, openCheckedSession, parseModelFile } from './model-files.ts';
import { runOnImage } from './onnx-session.ts';

/** A list of characters, or one string of them. */
const CharactersSchema = z.union([
  z.array(z.string()).min(2),
  z
    .string()
    .min(2)
    .transform((text) => [...text]),
]);
const HeightSchema = z.coerce.number().int().min(8).max(512);

/** The language model and the lexicon come from `baseModel`. */
export async function loadExternalCtcModel(
  files: ModelFiles,
  descriptor: CtcDescriptor,
  baseModel: Recogniser,
): Promise<Recogniser> {
  const listed = await readFileValue(files, descriptor.alphabet, 'a list of letters', CharactersSchema);
  const characters = descriptor.appendSpace ? [...listed, ' '] : listed;
  const whitespaceLabels = characters.flatMap((character, i) => (character.trim() === '' ? i + 1 : []));
  if (whitespaceLabels.length === 0) {
    const reason = 'expected a space among its letters, but found none';
    throw createUnusableModelError(files.name, descriptor.alphabet.file, reason);
  }
  const alphabet = new Alphabet(characters.map((character) => character.replace(/\s/g, '') || ' '));
  const inferCrop = await loadNetwork(files, descriptor, alphabet, whitespaceLabels);
  return {
    async infer(requests) {
      const frames: Frames[] = [];
      for (const request of requests) frames.push(await inferCrop(request));
      return frames;
    },
    linesPerBatch: 1,
    alphabet,
    ...remapLanguageData(baseModel, alphabet),
    minStretch: 1,
    languageStrength: 0.6,
  };
}

async function loadNetwork(
  files: ModelFiles,
  descriptor: CtcDescriptor,
  { classCount, spaceLabel }: Alphabet,
  whitespaceLabels: number[],
): Promise<(request: CropRequest) => Promise<Frames>> {
  const { weights, channels, leastWidth: minWidth, mostWidth: maxWidth, ownMargin: margin } = descriptor;
  const height =
    typeof descriptor.height === 'number'
      ? descriptor.height
      : await readFileValue(files, descriptor.height, 'a height', HeightSchema);
  const probeDims = [1, channels, height, Math.max(256, minWidth)];
  const session = await openCheckedSession(files, weights, probeDims, [1, 'frames', classCount]);
  return async ({ lineImage, crop }) => {
    const input = createInputTensor(lineImage, crop, { ...descriptor, height, maxWidth });
    const width = Math.max(input.width, minWidth);
    const pixels = normalizePixels(input, height, width, descriptor);
    const { data } = await runOnImage(session, pixels, [1, channels, height, width]);
    // Frames that cover only padding or the model's own margin are dropped.
    const frameCount = data.length / classCount;
    const toFrameIndex = (x: number): number => ((x + margin) * frameCount) / (width + 2 * margin);
    const startFrame = clamp(Math.floor(toFrameIndex(0)), 0, frameCount - 1);
    const scores = data.subarray(startFrame * classCount, Math.ceil(toFrameIndex(input.width)) * classCount);
    for (let offset = 0; offset < scores.length; offset += classCount) {
      const frame = scores.subarray(offset, offset + classCount);
      if (descriptor.output === 'logits') applySoftmax(frame);
      else if (offset === 0) checkProbabilities(frame, files.name, weights);
      mergeClasses(frame, whitespaceLabels, spaceLabel);
    }
    return toFrames(scores, classCount);
  };
}

/** Moves the probability of all `labels` to `targetLabel`, so that there is only one word separator. */
function mergeClasses(frame: Float32Array, labels: number[], targetLabel: number): void {
  for (const label of labels) {
    if (label === targetLabel) continue;
    frame[targetLabel] += frame[label];
    frame[label] = 0;
  }
}

/** Reads the value at `path` of a JSON or YAML file, or the non-empty rows of any other file. */
function readFileValue<T>(
  files: ModelFiles,
  { file, path }: FileValue,
  expectedContent: string,
  schema: z.ZodType<T>,
): Promise<T> {
  return parseModelFile(files, file, path ? `${expectedContent} at ${path}` : expectedContent, (bytes) => {
    const text = decodeText(bytes, file);
    // The failsafe schema keeps characters such as "1", "~" and "N" as strings.
    const root = /\.(json|ya?ml)$/i.test(file)
      ? parseYaml(text, { schema: 'failsafe' })
      : text.split(/\r?\n/).filter(Boolean);
    const value = (path?.split('.') ?? []).reduce((parent, key) => parent?.[key], root);
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    throw new Error(`the value is ${JSON.stringify(value)}`);
  });
}

/** Returns [channels, height, width] values with dark ink on light paper, normalized by mean and deviation. */
function normalizePixels(
  input: InputTensor,
  height: number,
  width: number,
  { channels, mean, deviation, padding }: CtcDescriptor,
): Float32Array {
  const pixels = new Float32Array(channels * height * width);
  for (let channel = 0; channel < channels; channel++) {
    const paper = 1 - (mean[channel] ?? mean[0]);
    const scale = 1 / (deviation[channel] ?? deviation[0]);
    const plane = pixels.subarray(channel * height * width, (channel + 1) * height * width);
    if (padding === 'paper') plane.fill(paper * scale);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < input.width; x++) plane[y * width + x] = (paper - input.ink[y * input.width + x]) * scale;
    }
  }
  return pixels;
}

function checkProbabilities(frame: Float32Array, modelName: string, file: string): void {
  const total = sum(frame);
  if (Math.abs(total - 1) < 0.05) return;
  const problem = `expected probabilities that add up to 1, but they add up to ${total.toFixed(2)}`;
  throw createUnusableModelError(modelName, file, `${problem}. Its descriptor may need "output": "logits"`);
}
