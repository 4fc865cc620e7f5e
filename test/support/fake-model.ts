// A model directory whose hand-written ONNX graphs read the pages of painted-page.ts. Everything around the networks
// (cropping, decoding, confidence, fine-tuning) is the real code, and no result depends on the trained weights.
import { brotliCompressSync } from 'node:zlib';
import { OnnxBuilder } from './onnx-builder.ts';
import {
  AMBIGUOUS_GLYPH,
  BAR,
  FAINT_GLYPH,
  GLYPHS,
  getExpectedText,
  getGlyphLevels,
  LEVEL_STEP,
  SAMPLE_LINES,
} from './painted-page.ts';

export const FAKE_ALPHABET = GLYPHS.filter((glyph) => glyph !== AMBIGUOUS_GLYPH && glyph !== FAINT_GLYPH);

const INPUT_HEIGHT = 48;
/** Input rows that lie inside each part of a glyph under every crop augmentation. */
const ROWS = { upperPatch: [8, 9, 10], bar: [25, 26, 27, 28], lowerPatch: [40] };
/** Features are large and head weights small, so that a few optimizer steps change the logits. */
const FEATURE_SCALE = 200;
const GLYPH_LOGIT = 14;
/** For each uncertain glyph, the logit of each of its readings relative to `GLYPH_LOGIT`. The blank is ''. */
const UNCERTAIN_READINGS: Record<string, Record<string, number>> = {
  [AMBIGUOUS_GLYPH]: { u: 0, n: -0.2 },
  [FAINT_GLYPH]: { '': 0, i: -1.5 },
};
/** The head width of the learner graphs. */
const LEARNER_CLASS_COUNT = 256;

/** A convolution kernel that averages `rows` and `columns` of a window that is `width` columns wide. */
function buildAveragingKernel(rows: number[], columns: number[], width: number): number[] {
  return Array.from({ length: INPUT_HEIGHT * width }, (_, i) =>
    rows.includes(Math.floor(i / width)) && columns.includes(i % width) ? 1 / (rows.length * columns.length) : 0,
  );
}

/** Maps an image to [batch, frames, featureCount]: feature 0 is the blank, then one for each glyph, then zeros. */
function addFeatures(graph: OnnxBuilder, image: string, featureCount: number): string {
  const patchKernels = [ROWS.upperPatch, ROWS.lowerPatch].flatMap((rows) => buildAveragingKernel(rows, [0, 1, 2], 3));
  const columnLevels = graph.addNode('Conv', [image, graph.addFloats(patchKernels, [2, 1, INPUT_HEIGHT, 3])], {
    pads: [0, 1, 0, 1],
  });
  const levels = graph.addNode('MaxPool', [columnLevels], {
    kernel_shape: [1, 6],
    strides: [1, 4],
    pads: [0, 1, 0, 1],
  });
  // Nearest-code classification: -|v - c|² = 2v·c - |c|² + a term that softmax cancels.
  const sharpness = 20 / LEVEL_STEP ** 2;
  const codes = GLYPHS.map((_, glyphIndex) => getGlyphLevels(glyphIndex));
  const codeWeights = codes.flat().map((level) => 2 * sharpness * level);
  const codeBiases = codes.map((code) => -sharpness * Math.hypot(...code) ** 2);
  const codeScores = graph.addNode('Conv', [
    levels,
    graph.addFloats(codeWeights, [codes.length, 2, 1, 1]),
    graph.addFloats(codeBiases),
  ]);
  const barKernel = graph.addFloats(buildAveragingKernel(ROWS.bar, [1, 2], 4), [1, 1, INPUT_HEIGHT, 4]);
  const barInk = graph.addNode('Conv', [image, barKernel], { strides: [1, 4] });
  const isBar = graph.addNode('Sigmoid', [graph.addNode('Mul', [graph.addNode('Sub', [barInk, 0.5]), 10_000])]);
  const glyphs = graph.addNode('Mul', [graph.addNode('Softmax', [codeScores], { axis: 1 }), isBar]);
  const oneHot = graph.addNode('Concat', [graph.addNode('Sub', [1, isBar]), glyphs], { axis: 1 });
  const framesFirst = graph.addNode('Transpose', [graph.addNode('Squeeze', [oneHot, graph.addIntegers([2])])], {
    perm: [0, 2, 1],
  });
  const padding = graph.addIntegers([0, 0, 0, 0, 0, featureCount - 1 - GLYPHS.length]);
  return graph.addNode('Pad', [graph.addNode('Mul', [framesFirst, FEATURE_SCALE]), padding]);
}

function getHeadLogit(glyph: string | undefined, character: string): number {
  if (glyph === character) return GLYPH_LOGIT;
  const relativeLogit = UNCERTAIN_READINGS[glyph ?? '']?.[character];
  return relativeLogit === undefined ? 0 : GLYPH_LOGIT + relativeLogit;
}

/** Maps a [batch, 1, 48, width] image of ink to [batch, width / 4, classes] logits. Class 0 is the blank. */
export function addRecogniser(
  graph: OnnxBuilder,
  image: string,
  { alphabet = FAKE_ALPHABET, featureCount = GLYPHS.length + 1 },
): string {
  const features = addFeatures(graph, image, featureCount);
  const classes = ['', ...alphabet];
  const featureGlyphs = ['', ...GLYPHS];
  const weights = Array.from({ length: featureCount }).flatMap((_, feature) =>
    classes.map((character) => getHeadLogit(featureGlyphs[feature], character) / FEATURE_SCALE),
  );
  const weight = graph.addFloats(weights, [featureCount, classes.length], 'head.weight');
  const bias = graph.addFloats(Array(classes.length).fill(0), [classes.length], 'head.bias');
  return graph.addNode('Add', [graph.addNode('MatMul', [features, weight]), bias]);
}

const addLineInput = (graph: OnnxBuilder): string => graph.addInput('image', [undefined, 1, INPUT_HEIGHT, undefined]);

function addLearnerInputs(graph: OnnxBuilder, featureCount: number) {
  graph.addInput('members', [1, undefined, undefined]);
  return {
    features: graph.addInput('features', [1, undefined, featureCount]),
    weight: graph.addInput('head.weight', [featureCount * LEARNER_CLASS_COUNT]),
    bias: graph.addInput('head.bias', [LEARNER_CLASS_COUNT]),
  };
}

function buildLearnerForward(featureCount: number): Uint8Array {
  const graph = new OnnxBuilder();
  const { features, weight, bias } = addLearnerInputs(graph, featureCount);
  const matrix = graph.addNode('Reshape', [weight, graph.addIntegers([featureCount, LEARNER_CLASS_COUNT])]);
  return graph.encode({ logits: graph.addNode('Add', [graph.addNode('MatMul', [features, matrix]), bias]) });
}

function buildLearnerBackward(featureCount: number): Uint8Array {
  const graph = new OnnxBuilder();
  const logitGradient = graph.addInput('slopes', [1, undefined, LEARNER_CLASS_COUNT]);
  const { features } = addLearnerInputs(graph, featureCount);
  const transposed = graph.addNode('Transpose', [features], { perm: [0, 2, 1] });
  return graph.encode({
    "head.weight'": graph.addNode('MatMul', [transposed, logitGradient]),
    "head.bias'": graph.addNode('ReduceSum', [logitGradient, graph.addIntegers([0, 1])]),
  });
}

function buildNetworkFiles(prefix: string, featureCount: number): Record<string, Uint8Array> {
  const recogniser = new OnnxBuilder();
  const logits = addRecogniser(recogniser, addLineInput(recogniser), { featureCount });
  const front = new OnnxBuilder();
  const features = addFeatures(front, addLineInput(front), featureCount);
  return {
    [`${prefix}recogniser.onnx`]: recogniser.encode({ output: recogniser.addNode('Softmax', [logits]) }),
    // The large front shares the recogniser's weights. The small one has its own, as in models learned with 1.0.0.
    [`${prefix}learner-front.onnx`]: front.encode({ features }, prefix !== ''),
    [`${prefix}learner-forward.onnx`]: buildLearnerForward(featureCount),
    [`${prefix}learner-backward.onnx`]: buildLearnerBackward(featureCount),
  };
}

/** Joins the black bars of a line into its core band. All lines get the mean height of the page. */
function buildDetector(): Uint8Array {
  const graph = new OnnxBuilder();
  const image = graph.addInput('image', [1, 1, undefined, undefined]);
  const dilate = (mask: string): string =>
    graph.addNode('MaxPool', [mask], { kernel_shape: [1, 15], pads: [0, 7, 0, 7] });
  const invert = (mask: string): string => graph.addNode('Sub', [1, mask]);
  // Black is -1 in the input, and the darkest patch is about -0.1.
  const isBlack = graph.addNode('Clip', [graph.addNode('Sub', [graph.addNode('Mul', [image, -5]), 1]), 0, 1]);
  const narrowed = graph.addNode('MaxPool', [isBlack], { kernel_shape: [1, 2], strides: [1, 2] });
  const closed = invert(dilate(invert(dilate(narrowed))));
  const band = graph.addNode('AveragePool', [closed], { kernel_shape: [2, 1], strides: [2, 1] });
  const rowDifferences = graph.addNode('Conv', [band, graph.addFloats([1, -1], [1, 1, 2, 1])]);
  const addSum = (map: string): string => graph.addNode('Add', [graph.addNode('ReduceSum', [map]), 1e-3]);
  const thickness = graph.addNode('Div', [addSum(band), addSum(graph.addNode('Relu', [rowDifferences]))]);
  // The detector's height map is 8·ln(line height / 12), in map pixels.
  const logHeight = graph.addNode('Mul', [graph.addNode('Log', [graph.addNode('Div', [thickness, 12 * BAR.top])]), 8]);
  const zeros = graph.addNode('Mul', [band, 0]);
  const absent = graph.addNode('Sub', [zeros, 8]);
  const core = graph.addNode('Add', [graph.addNode('Mul', [band, 16]), absent]);
  const maps = [core, absent, graph.addNode('Add', [zeros, logHeight]), absent, absent, absent, absent, absent];
  return graph.encode({ output: graph.addNode('Concat', maps, { axis: 1 }) });
}

/** Confidence is the probability of the word among its alternatives, with `bias` added to its logit. */
const buildCalibration = (bias: number): string =>
  JSON.stringify({ signals: ['share'], hidden: [], output: [1, bias] });

/** The files of a model with both networks. The two presets differ in their confidence, so a test can tell them apart. */
export function buildFakeModelFiles(): Record<string, string | Uint8Array> {
  const words = new Set(getExpectedText(SAMPLE_LINES.join(' ')).toLowerCase().match(/\w+/g));
  return {
    'detector.onnx': buildDetector(),
    ...buildNetworkFiles('', GLYPHS.length + 1),
    ...buildNetworkFiles('large-', GLYPHS.length + 9),
    'alphabet.json': JSON.stringify(FAKE_ALPHABET),
    // A trie with only its root is the uniform distribution.
    'language.br': brotliCompressSync(new Uint8Array(4)),
    'lexicon.br': brotliCompressSync([...words].join(' ')),
    'calibration.json': buildCalibration(-0.75),
    'calibration-fast.json': buildCalibration(-1),
  };
}
