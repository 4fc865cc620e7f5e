import { type Device, type EnsembleConfig, FAST_PRESET } from '../domain/ensemble.ts';
import { decodeText } from '../domain/text-decoding.ts';
import { getHeadersForHost, type HostHeader } from '../net/address-policy.ts';
import type { Ensemble } from '../recognition/ensemble/ensemble.ts';
import { LANGUAGE_SCORER } from '../recognition/ensemble/selection.ts';
import type { Model, Recogniser } from '../recognition/networks/model.ts';
import { createChatReader } from '../recognition/readers/chat-reader.ts';
import { createCtcReader } from '../recognition/readers/ctc-reader.ts';
import type { Reader } from '../recognition/readers/reader.ts';
import { type LocatedReader, locateReader } from './locate-reader.ts';
import { getPresetDirectory, readModelFile } from './model-directory.ts';
import { loadNativeModel } from './native-model.ts';
import { openModelFiles } from './node-runtime.ts';

/** Machine-specific options, which are never stored with a job. */
export interface RuntimeOptions {
  /** Includes the API keys of endpoints. */
  headers?: HostHeader[];
  device?: Device;
}

export async function loadEnsemble(
  { readers: configs, fit }: EnsembleConfig,
  { headers = [], device }: RuntimeOptions = {},
): Promise<Ensemble> {
  const locatedReaders = configs.map(locateReader);
  const firstNative = locatedReaders.find((reader) => reader.kind === 'native');
  const baseModel = await loadNativeModel(openModelFiles(firstNative ?? getPresetDirectory(FAST_PRESET), device));
  // A single recogniser selects its text by beam search, so the fitted language model weight applies there.
  const languageFactor = configs.length === 1 ? (fit?.selection[LANGUAGE_SCORER] ?? 1) : 1;
  const readers: Reader[] = [];
  for (const reader of locatedReaders) {
    if (reader.kind === 'chat') readers.push(await loadChatReader(reader, baseModel, headers));
    else {
      const recogniser = reader === firstNative ? baseModel : await loadRecogniser(reader, baseModel, device);
      readers.push(createCtcReader({ ...recogniser, languageStrength: languageFactor * recogniser.languageStrength }));
    }
  }
  return { readers, baseModel, calibration: fit };
}

async function loadRecogniser(
  reader: Exclude<LocatedReader, { kind: 'chat' }>,
  baseModel: Model,
  device?: Device,
): Promise<Recogniser> {
  const files = openModelFiles(reader, device);
  if (reader.kind === 'native') return loadNativeModel(files);
  const { loadExternalCtcModel } = await import('./external-ctc-model.ts');
  return loadExternalCtcModel(files, reader.descriptor, baseModel);
}

async function loadChatReader(
  { name, endpoint, promptPath, descriptor }: Extract<LocatedReader, { kind: 'chat' }>,
  baseModel: Model,
  headers: HostHeader[],
): Promise<Reader> {
  const { createChatClient } = await import('./chat-client.ts');
  const chat = createChatClient({
    url: endpoint,
    headers: getHeadersForHost(new URL(endpoint), headers),
    prompt: decodeText(readModelFile(name, promptPath), promptPath),
    descriptor,
  });
  return createChatReader({ chat, scope: descriptor.scope, noText: descriptor.noText, guide: baseModel });
}
