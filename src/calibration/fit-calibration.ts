import type { ConfidenceCalibration } from '../domain/ensemble.ts';
import { AdamOptimizer } from '../finetuning/adam.ts';
import { computeWeightedSum } from '../recognition/confidence/calibration.ts';
import type { ConfidenceFeatures } from '../recognition/confidence/features.ts';
import { mean, round, sigmoid, sum } from '../util/numbers.ts';
import { createSeededRandom, randomBetween } from '../util/random.ts';

export interface CalibrationExample {
  signals: ConfidenceFeatures;
  isCorrect: boolean;
}

const STEP_COUNT = 2500;
const WARM_UP_STEPS = 100;
const BATCH_SIZE = 128;
const LEARNING_RATE = 0.01;
/** A lower bound for standardization, so that a nearly constant feature does not get a huge weight. */
const MIN_STANDARD_DEVIATION = 0.05;
/** Calibration sets have few documents. Without weight decay, page-level features would identify the document. */
const DEFAULT_OPTIONS = { hiddenUnitCount: 8, weightDecay: 2e-3 };

/** Fits the network of `predictConfidence` by Adam on the log loss. The result is deterministic. */
export function fitCalibration(
  examples: CalibrationExample[],
  { hiddenUnitCount, weightDecay } = DEFAULT_OPTIONS,
): ConfidenceCalibration {
  const names = Object.keys(examples[0].signals);
  const means = names.map((name) => mean(examples.map(({ signals }) => signals[name])));
  const deviations = names.map((name, i) =>
    Math.max(MIN_STANDARD_DEVIATION, Math.sqrt(mean(examples.map(({ signals }) => (signals[name] - means[i]) ** 2)))),
  );
  const inputs = examples.map(({ signals }) =>
    Float64Array.from(names, (name, i) => (signals[name] - means[i]) / deviations[i]),
  );
  const random = createSeededRandom('calibration');
  const createUnit = (inputCount: number, initialScale: number): LinearUnit =>
    new LinearUnit(
      Float32Array.from({ length: inputCount + 1 }, () => randomBetween(random, -initialScale, initialScale)),
    );
  const hiddenUnits = Array.from({ length: hiddenUnitCount }, () => createUnit(names.length, 0.2));
  const outputUnit = createUnit(names.length + hiddenUnitCount, 0.05);
  // The output unit's input: the features, then the hidden activations.
  const activations = new Float64Array(names.length + hiddenUnitCount);
  for (let step = 1; step <= STEP_COUNT; step++) {
    for (let sample = 0; sample < BATCH_SIZE; sample++) {
      const exampleIndex = Math.floor(random() * examples.length);
      const input = inputs[exampleIndex];
      activations.set(input);
      for (let unit = 0; unit < hiddenUnitCount; unit++)
        activations[names.length + unit] = Math.tanh(computeWeightedSum(hiddenUnits[unit].weights, input));
      const predicted = sigmoid(computeWeightedSum(outputUnit.weights, activations));
      const outputGradient = (predicted - Number(examples[exampleIndex].isCorrect)) / BATCH_SIZE;
      outputUnit.accumulateGradient(outputGradient, activations);
      for (let unit = 0; unit < hiddenUnitCount; unit++) {
        const index = names.length + unit;
        const hiddenGradient = outputGradient * outputUnit.weights[index] * (1 - activations[index] ** 2);
        hiddenUnits[unit].accumulateGradient(hiddenGradient, input);
      }
    }
    const learningRate = LEARNING_RATE * Math.min(step / WARM_UP_STEPS, 1 - step / STEP_COUNT);
    for (const unit of [outputUnit, ...hiddenUnits]) unit.applyGradient(learningRate, weightDecay);
  }
  // Folds the standardization into the weights, so that they apply to raw features.
  const toRawWeights = ({ weights }: LinearUnit): number[] => {
    const rawWeights = [...weights].map((weight, i) => weight / (deviations[i] ?? 1));
    rawWeights[rawWeights.length - 1] -= sum(means.map((featureMean, i) => featureMean * rawWeights[i]));
    return rawWeights.map((weight) => round(weight, 5));
  };
  return { signals: names, hidden: hiddenUnits.map(toRawWeights), output: toRawWeights(outputUnit) };
}

/** One unit's weights, with the bias last, and their accumulated gradient. */
class LinearUnit {
  private readonly gradient: Float32Array;
  private readonly optimizer: AdamOptimizer;
  readonly weights: Float32Array;

  constructor(weights: Float32Array) {
    this.weights = weights;
    this.gradient = new Float32Array(weights.length);
    this.optimizer = new AdamOptimizer(weights);
  }

  accumulateGradient(outputGradient: number, inputs: Float64Array): void {
    for (let i = 0; i < inputs.length; i++) this.gradient[i] += outputGradient * inputs[i];
    this.gradient[inputs.length] += outputGradient;
  }

  applyGradient(learningRate: number, weightDecay: number): void {
    const { weights, gradient } = this;
    for (let i = 0; i < weights.length - 1; i++) gradient[i] += weightDecay * weights[i];
    this.optimizer.step(gradient, learningRate);
    gradient.fill(0);
  }
}
