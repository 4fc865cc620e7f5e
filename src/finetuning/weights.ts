// Reads and replaces the weights of a recogniser's ONNX file, so that a fine-tuned model runs as fast as its base.
import { decodeOnnxModel, encodeOnnxModel } from '../models/onnx-protobuf.ts';

/** Flattened tensors by name. */
export type Weights = Map<string, Float32Array>;

/** The export quantizes to ±64. Requantizing on the same grid would round most small updates away. */
const MAX_QUANTIZED_VALUE = 57;

/** A weight is stored either as floats, or as int8 values with one scale per column. */
const TENSOR_SUFFIXES = ['', '_quantized', '_scale'];

export function readWeights(onnx: Uint8Array, names: string[]): Weights {
  const { tensors } = decodeOnnxModel(onnx);
  const readWeight = (name: string): Float32Array => {
    const [float, quantized, scales] = TENSOR_SUFFIXES.map((suffix) => tensors.get(name + suffix));
    if (float) return new Float32Array(Uint8Array.from(float.raw).buffer);
    if (!quantized || !scales) throw new Error(`it has no weight named ${name}`);
    const { buffer, byteOffset, length } = quantized.raw;
    return new Float32Array(new Int8Array(buffer, byteOffset, length)).map(
      (value, i) => value * scales.floats[i % scales.floats.length],
    );
  };
  return new Map(names.map((name) => [name, readWeight(name)]));
}

/** If a float weight is longer than the stored tensor (new classes), only its last dimension is resized. */
export function writeWeights(onnx: Uint8Array, weights: Weights): Uint8Array {
  const { model, tensors } = decodeOnnxModel(onnx);
  for (const [name, values] of weights) {
    const [float, quantized, scales] = TENSOR_SUFFIXES.map((suffix) => tensors.get(name + suffix));
    if (float) {
      const rowCount = float.dims.slice(0, -1).reduce((product, dim) => product * dim, 1);
      float.dims[float.dims.length - 1] = values.length / rowCount;
      float.raw = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    } else if (quantized && scales) {
      const columnScales = computeColumnScales(values, scales.floats.length);
      scales.floats = [...columnScales];
      quantized.raw = quantize(values, columnScales);
    }
  }
  return encodeOnnxModel(model);
}

function computeColumnScales(values: Float32Array, columnCount: number): Float32Array {
  const scales = new Float32Array(columnCount).fill(1e-12);
  for (let i = 0; i < values.length; i++)
    scales[i % columnCount] = Math.max(scales[i % columnCount], Math.abs(values[i]) / MAX_QUANTIZED_VALUE);
  return scales;
}

function quantize(values: Float32Array, columnScales: Float32Array): Uint8Array {
  const bytes = new Uint8Array(values.length);
  for (let i = 0; i < values.length; i++) bytes[i] = Math.round(values[i] / columnScales[i % columnScales.length]);
  return bytes;
}

/** Linear interpolation: `ratio` 0 gives `from`, and 1 gives `to`. */
export function interpolateWeights(from: Weights, to: Weights, ratio: number): Weights {
  return new Map(
    [...from].map(([name, start]) => {
      const end = to.get(name) as Float32Array;
      return [name, start.map((value, i) => value + ratio * (end[i] - value))];
    }),
  );
}
