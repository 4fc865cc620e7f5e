const BETA_1 = 0.9;
const BETA_2 = 0.99;
const EPSILON = 1e-8;

/** The Adam optimizer for one array of weights, which it updates in place. */
export class AdamOptimizer {
  private readonly firstMoments: Float32Array;
  private readonly secondMoments: Float32Array;
  private stepCount = 0;
  readonly weights: Float32Array;

  constructor(weights: Float32Array) {
    this.weights = weights;
    this.firstMoments = new Float32Array(weights.length);
    this.secondMoments = new Float32Array(weights.length);
  }

  step(gradients: Float32Array, learningRate: number, gradientScale = 1): void {
    const { weights, firstMoments, secondMoments } = this;
    this.stepCount++;
    const correctedRate = (learningRate * Math.sqrt(1 - BETA_2 ** this.stepCount)) / (1 - BETA_1 ** this.stepCount);
    for (let i = 0; i < weights.length; i++) {
      const gradient = gradientScale * gradients[i];
      firstMoments[i] += (1 - BETA_1) * (gradient - firstMoments[i]);
      secondMoments[i] += (1 - BETA_2) * (gradient * gradient - secondMoments[i]);
      weights[i] -= (correctedRate * firstMoments[i]) / (Math.sqrt(secondMoments[i]) + EPSILON);
    }
  }
}
