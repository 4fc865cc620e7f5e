import type { InferenceSession, InferenceSessionFactory, TensorConstructor } from 'onnxruntime-common';

export interface Tensor {
  data: Float32Array;
  dims: readonly number[];
}

/** One loaded ONNX graph. */
export interface OnnxSession {
  inputNames: readonly string[];
  outputNames: readonly string[];
  run(inputs: Record<string, Tensor>): Promise<Record<string, Tensor>>;
}

/** onnxruntime-node or onnxruntime-web. */
export interface OnnxRuntime {
  InferenceSession: InferenceSessionFactory;
  Tensor: TensorConstructor;
}

/** One thread, because each core has its own process. Memory patterns would be planned again for every input width. */
const DEFAULT_SESSION_OPTIONS = { intraOpNumThreads: 1, enableMemPattern: false, logSeverityLevel: 4 } as const;

export async function createOnnxSession(
  runtime: OnnxRuntime,
  bytes: Uint8Array,
  options: InferenceSession.SessionOptions,
): Promise<OnnxSession> {
  const session = await runtime.InferenceSession.create(bytes, { ...DEFAULT_SESSION_OPTIONS, ...options });
  return {
    inputNames: session.inputNames,
    outputNames: session.outputNames,
    async run(inputs) {
      const tensors = Object.entries(inputs).map(([name, { data, dims }]) => [name, new runtime.Tensor(data, dims)]);
      return (await session.run(Object.fromEntries(tensors))) as unknown as Record<string, Tensor>;
    },
  };
}

/** Passes an image to the session's first input, and returns its first output. */
export async function runOnImage(session: OnnxSession, data: Float32Array, dims: number[]): Promise<Tensor> {
  const outputs = await session.run({ [session.inputNames[0]]: { data, dims } });
  return outputs[session.outputNames[0]];
}
