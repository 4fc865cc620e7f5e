// Trains the upper layers of one network. training/learner.py exports its forward and backward passes as ONNX graphs
// that take the weights as inputs; the loss and the optimizer are here.
import { NATIVE_INPUT_SHAPE } from '../image/input-tensor.ts';
import { type ModelFiles, parseModelFile } from '../models/model-files.ts';
import type { NetworkFiles } from '../models/native-layout.ts';
import { createNodeSession } from '../models/node-runtime.ts';
import { attachWeights } from '../models/onnx-protobuf.ts';
import { type OnnxSession, runOnImage, type Tensor } from '../models/onnx-session.ts';
import { applySoftmax } from '../recognition/ctc/frames.ts';
import { computeCtcGradient } from '../recognition/ctc/gradient.ts';
import { sum } from '../util/numbers.ts';
import { AdamOptimizer } from './adam.ts';
import { BATCH_FRAMES, MAX_LINES_PER_BATCH, type PackedLine, STRIDE } from './training-batch.ts';
import { readWeights, type Weights } from './weights.ts';

/** The head width that the learner graphs were exported with. */
export const MAX_CLASS_COUNT = 256;

const LEARNING_RATE = 2.5e-4;
/** Higher, because the head has to learn new classes. */
const HEAD_LEARNING_RATE = 3 * LEARNING_RATE;
const WARM_UP_STEPS = 8;
const MAX_GRADIENT_NORM = 1;
/** Smaller gradients would become subnormal in the backward pass, which is very slow on a CPU. */
const MIN_LOGIT_GRADIENT = 1e-7;

export interface Learner {
  /** The frozen lower layers: image to `features`. */
  front: OnnxSession;
  forward: OnnxSession;
  backward: OnnxSession;
  /** The recogniser file, and its trainable weights. */
  onnx: Uint8Array;
  weights: Weights;
}

export async function loadLearner(files: ModelFiles, { recogniser, learner }: NetworkFiles): Promise<Learner> {
  const [frontFile, forwardFile, backwardFile] = learner;
  const onnx = await files.read(recogniser);
  const [front, forward, backward] = await Promise.all([
    // The front graph shares the recogniser's weights, so that they are stored once.
    parseModelFile(files, frontFile, 'an ONNX model', (graph) => createNodeSession(attachWeights(graph, onnx))),
    files.openSession(forwardFile),
    files.openSession(backwardFile),
  ]);
  const weightNames = forward.inputNames.filter((name) => name !== 'features' && name !== 'members');
  const weights = await parseModelFile(files, recogniser, `the weights that ${forwardFile} takes`, (bytes) =>
    readWeights(bytes, weightNames),
  );
  return { front, forward, backward, onnx, weights };
}

export class NetworkTrainer {
  /** Updated in place by each step. The head has `MAX_CLASS_COUNT` columns. */
  readonly weights: Weights;
  readonly totalSteps: number;
  completedSteps = 0;
  private readonly learner: Learner;
  private readonly optimizers: Map<string, AdamOptimizer>;

  constructor(learner: Learner, initialWeights: Weights, totalSteps: number) {
    this.learner = learner;
    this.weights = structuredClone(initialWeights);
    this.totalSteps = totalSteps;
    this.optimizers = new Map([...this.weights].map(([name, values]) => [name, new AdamOptimizer(values)]));
  }

  async runStep(batch: PackedLine[]): Promise<void> {
    const { front, forward, backward } = this.learner;
    const inputs = {
      ...Object.fromEntries([...this.weights].map(([name, data]) => [name, { data, dims: [data.length] }])),
      ...(await encodeBatch(front, batch)),
    };
    const { logits } = await forward.run(inputs);
    const gradients = await backward.run({ ...inputs, slopes: computeLogitGradient(logits, batch) });
    const gradientNorm = Math.hypot(...Object.values(gradients).map(({ data }) => computeNorm(data)));
    const clipFactor = Math.min(1, MAX_GRADIENT_NORM / gradientNorm);
    // Linear warm-up, then linear decay to 0.
    const rateFactor = Math.min((this.completedSteps + 1) / WARM_UP_STEPS, 1 - this.completedSteps / this.totalSteps);
    for (const [name, optimizer] of this.optimizers) {
      const learningRate = name.startsWith('head') ? HEAD_LEARNING_RATE : LEARNING_RATE;
      optimizer.step(gradients[`${name}'`].data, rateFactor * learningRate, clipFactor);
    }
    this.completedSteps++;
  }
}

/** `members` is a [1, frames, lines] mask that tells which line each frame belongs to. */
async function encodeBatch(front: OnnxSession, batch: PackedLine[]): Promise<{ features: Tensor; members: Tensor }> {
  const { height } = NATIVE_INPUT_SHAPE;
  const image = new Float32Array(height * BATCH_FRAMES * STRIDE);
  const members = new Float32Array(BATCH_FRAMES * MAX_LINES_PER_BATCH);
  for (const [lineIndex, { input, startFrame }] of batch.entries()) {
    const { ink, width } = input;
    for (let y = 0; y < height; y++)
      image.set(ink.subarray(y * width, (y + 1) * width), (y * BATCH_FRAMES + startFrame) * STRIDE);
    for (let frame = startFrame; frame < startFrame + width / STRIDE; frame++)
      members[frame * MAX_LINES_PER_BATCH + lineIndex] = 1;
  }
  return {
    features: await runOnImage(front, image, [1, 1, height, BATCH_FRAMES * STRIDE]),
    members: { data: members, dims: [1, BATCH_FRAMES, MAX_LINES_PER_BATCH] },
  };
}

/** The gradient of the mean CTC loss per label. Overwrites `logits` with probabilities. */
function computeLogitGradient({ data, dims }: Tensor, batch: PackedLine[]): Tensor {
  const gradient = new Float32Array(data.length);
  const labelCount = sum(batch.map(({ labels }) => labels.length));
  for (let offset = 0; offset < data.length; offset += MAX_CLASS_COUNT)
    applySoftmax(data.subarray(offset, offset + MAX_CLASS_COUNT));
  for (const { input, labels, startFrame } of batch) {
    const offset = startFrame * MAX_CLASS_COUNT;
    const frames = { length: input.width / STRIDE, classCount: MAX_CLASS_COUNT, probabilities: data.subarray(offset) };
    const lineGradient = computeCtcGradient(frames, labels)?.map((value) =>
      Math.abs(value) < MIN_LOGIT_GRADIENT ? 0 : value / labelCount,
    );
    if (lineGradient) gradient.set(lineGradient, offset);
  }
  return { data: gradient, dims };
}

function computeNorm(values: Float32Array): number {
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += values[i] * values[i];
  return Math.sqrt(squares);
}
