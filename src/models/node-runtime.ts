// Opens model directories with onnxruntime-node.
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { brotliDecompress } from 'node:zlib';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { BUNDLED_MODEL, type Device } from '../domain/ensemble.ts';
import type { Model } from '../recognition/networks/model.ts';
import {
  getModelFilePath,
  getPresetDirectory,
  hasModelFile,
  type ModelDirectory,
  readModelFile,
} from './model-directory.ts';
import { type ModelFiles, parseModelFile } from './model-files.ts';
import { FLOAT_GRAPH_FILES } from './native-layout.ts';
import { loadNativeModel } from './native-model.ts';
import { createOnnxSession, type OnnxSession } from './onnx-session.ts';

/** ONNX Runtime's name for each device. */
export const EXECUTION_PROVIDERS: Record<Device, string> = {
  cpu: 'cpu',
  cuda: 'cuda',
  directml: 'dml',
  coreml: 'coreml',
  webgpu: 'webgpu',
};

export const createNodeSession = (bytes: Uint8Array, device: Device = 'cpu'): Promise<OnnxSession> =>
  createOnnxSession({ InferenceSession, Tensor }, bytes, { executionProviders: [EXECUTION_PROVIDERS[device]] });

export function openModelFiles(model: ModelDirectory, device: Device = 'cpu', isOnGpu = device !== 'cpu'): ModelFiles {
  const { name } = model;
  const rawFiles = { name, read: async (file: string) => readModelFile(name, getModelFilePath(model, file)) };
  // GPU providers have few int8 operators, so native models include float graphs for the same weights.
  const selectGraph = async (file: string, bytes: Uint8Array): Promise<Uint8Array> => {
    const floatFile = FLOAT_GRAPH_FILES.get(file);
    if (!isOnGpu || !floatFile || !hasModelFile(model, floatFile)) return bytes;
    const { attachWeights } = await import('./onnx-protobuf.ts');
    return attachWeights(await rawFiles.read(floatFile), bytes);
  };
  return {
    name,
    has: (file) => hasModelFile(model, file),
    read: (file) =>
      file.endsWith('.br')
        ? parseModelFile(rawFiles, file, 'Brotli data', promisify(brotliDecompress))
        : rawFiles.read(file),
    openSession: (file) =>
      parseModelFile(rawFiles, file, 'an ONNX model', async (bytes) =>
        createNodeSession(await selectGraph(file, bytes), device),
      ),
    isOnGpu,
    isSlowToReshape: device === 'cuda',
  };
}

/** Loads a native model on the CPU, by default the `dubia` preset. `isFast` omits the large network. */
export const loadModel = (directory = getPresetDirectory(BUNDLED_MODEL).directory, isFast = false): Promise<Model> =>
  loadNativeModel(openModelFiles({ name: basename(directory), directory, isFast }));
