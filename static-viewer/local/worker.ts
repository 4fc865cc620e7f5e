// Reads a page in a web worker, with the server's own weights and code.
import * as runtime from 'onnxruntime-web/wasm';
import { Fault, getErrorMessage } from '../../src/domain/errors.ts';
import type { PageReading } from '../../src/domain/reading.ts';
import { DEFAULT_SETTINGS } from '../../src/domain/settings.ts';
import type { Size } from '../../src/geometry/box.ts';
import { LANGUAGE_DETECTOR_FILE, LANGUAGE_SET_FILES } from '../../src/models/language-files.ts';
import type { ModelFiles } from '../../src/models/model-files.ts';
import { NATIVE_MODEL_FILES } from '../../src/models/native-layout.ts';
import { loadNativeModel } from '../../src/models/native-model.ts';
import { createOnnxSession } from '../../src/models/onnx-session.ts';
import { createSingleModelEnsemble } from '../../src/recognition/ensemble/ensemble.ts';
import type { Model } from '../../src/recognition/networks/model.ts';
import { readPage } from '../../src/recognition/read-page.ts';
import { decodePage } from './decode.ts';

export interface WorkerRequest {
  /** The URL of the directory that holds the model's files. */
  model: string;
  file: File;
}

export type WorkerMessage = { lines: number } | { size: Size; reading: PageReading } | { error: string };

// More threads would need the page to be isolated from other origins.
runtime.env.wasm.numThreads = 1;

const sendMessage = (message: WorkerMessage): void => postMessage(message);

async function openModelFiles(directoryUrl: string): Promise<ModelFiles> {
  // A model from release 1.0.0 has no language set. Any other failure is reported when the file is read.
  const probe = await fetch(`${directoryUrl}/${LANGUAGE_DETECTOR_FILE}`, { method: 'HEAD' }).catch(() => undefined);
  const hasLanguageSet = probe?.status !== 404;
  const read = async (file: string): Promise<Uint8Array> => {
    const response = await fetch(`${directoryUrl}/${file}`).catch(() => undefined);
    if (!response?.ok)
      throw new Fault('remote', `The model's ${file} cannot be loaded. Check that Dubia is running, and try again.`);
    return new Uint8Array(await response.arrayBuffer());
  };
  return {
    name: directoryUrl,
    has: (file) => NATIVE_MODEL_FILES.includes(file) || (hasLanguageSet && LANGUAGE_SET_FILES.includes(file)),
    read,
    openSession: async (file) => createOnnxSession(runtime, await read(file), {}),
  };
}

let loaded: { directoryUrl: string; model: Model } | undefined;

self.onmessage = async ({ data: { model: directoryUrl, file } }: MessageEvent<WorkerRequest>) => {
  try {
    const { image, size } = await decodePage(file);
    if (loaded?.directoryUrl !== directoryUrl)
      loaded = { directoryUrl, model: await loadNativeModel(await openModelFiles(directoryUrl)) };
    let lines = 0;
    const task = { image, canvas: { id: '', ...size }, settings: DEFAULT_SETTINGS };
    sendMessage({
      size,
      reading: await readPage(task, createSingleModelEnsemble(loaded.model), {
        onLine: () => sendMessage({ lines: ++lines }),
      }),
    });
  } catch (error) {
    sendMessage({ error: getErrorMessage(error) });
  }
};
