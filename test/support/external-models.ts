// Fakes of third-party models. Each has the input and output that its publisher documents, around the fake recogniser.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addRecogniser, FAKE_ALPHABET } from './fake-model.ts';
import { OnnxBuilder } from './onnx-builder.ts';

interface GraphOptions {
  channels: number;
  height: number;
  mean: number;
  deviation: number;
  /** Columns of padding that the graph adds on each side. */
  margin?: number;
  output?: 'probabilities' | 'log-probabilities' | 'logits';
  alphabet?: string[];
}

function buildGraph(options: GraphOptions): Uint8Array {
  const { channels, height, mean, deviation, margin = 0, output = 'probabilities', alphabet } = options;
  const graph = new OnnxBuilder();
  const input = graph.addInput('x', [1, channels, height, undefined]);
  const lastChannel = graph.addNode('Slice', [
    input,
    ...[channels - 1, channels, 1].map((n) => graph.addIntegers([n])),
  ]);
  const ink = graph.addNode('Sub', [1 - mean, graph.addNode('Mul', [lastChannel, deviation])]);
  const padded = graph.addNode('Pad', [ink, graph.addIntegers([0, 0, 0, margin, 0, 0, 0, margin])]);
  // Resizes to a height of 48, and a width that is a multiple of 8.
  const scaledShape = graph.addNode('Mul', [graph.addNode('Shape', [padded]), graph.addIntegers([1, 1, 48, 48])]);
  const blockShape = graph.addNode('Div', [scaledShape, graph.addIntegers([1, 1, height, 8 * height])]);
  const shape = graph.addNode('Mul', [blockShape, graph.addIntegers([1, 1, 1, 8])]);
  const logits = addRecogniser(graph, graph.addNode('Resize', [padded, '', '', shape], { mode: 'linear' }), {
    alphabet,
  });
  if (output === 'logits') return graph.encode({ output: logits });
  if (output === 'probabilities') return graph.encode({ output: graph.addNode('Softmax', [logits]) });
  // This family puts the frames before the batch axis.
  return graph.encode({
    output: graph.addNode('Transpose', [graph.addNode('LogSoftmax', [logits])], { perm: [1, 0, 2] }),
  });
}

const CENTRED_RGB = { channels: 3, mean: 0.5, deviation: 0.5 };
const NON_SPACE_CHARACTERS = FAKE_ALPHABET.filter((character) => character !== ' ');

const toYamlItem = (character: string): string =>
  `  - ${/[\p{L}\d]/u.test(character) ? character : JSON.stringify(character)}\n`;

export const FAMILY_FILES = {
  /** `mapCharacter` renames the classes, to simulate another script. */
  kraken: (mapCharacter = (character: string) => character) => ({
    'inference.onnx': buildGraph({ ...CENTRED_RGB, height: 96, margin: 16 }),
    'dict.txt': FAKE_ALPHABET.map((character) => `${mapCharacter(character)}\n`).join(''),
    'squiddle.json': JSON.stringify({ input: { height: 96, padding_px: 16 } }),
  }),
  'de-htr-1': () => ({
    'model.onnx': buildGraph({ channels: 3, height: 64, mean: 0.406, deviation: 0.225, output: 'log-probabilities' }),
    'config.json': JSON.stringify({ alphabet: FAKE_ALPHABET.join('') }),
  }),
  'de-htr-2': () => ({
    'model.onnx': buildGraph({ channels: 1, height: 64, mean: 0, deviation: 1, output: 'logits' }),
    'config.json': JSON.stringify({ alphabet: FAKE_ALPHABET.join(''), input_channels: 1 }),
  }),
  paddle: () => ({
    'inference.onnx': buildGraph({ ...CENTRED_RGB, height: 48, alphabet: [...NON_SPACE_CHARACTERS, ' '] }),
    'inference.yml': `PostProcess:\n  character_dict:\n${NON_SPACE_CHARACTERS.map(toYamlItem).join('')}`,
  }),
};

export function writeFiles(directory: string, files: Record<string, string | Uint8Array>): string {
  mkdirSync(directory, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
  return directory;
}
