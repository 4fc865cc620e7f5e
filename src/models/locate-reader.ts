// Determines the kind of a configured reader, and where its files are.
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PRESETS, type ReaderConfig } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import {
  CATALOGUE,
  type ChatDescriptor,
  type CtcDescriptor,
  DESCRIPTOR_FILE,
  type Descriptor,
  listDescriptorFiles,
  MODEL_FAMILIES,
  parseDescriptor,
} from './descriptor.ts';
import {
  BUNDLED_DIRECTORY,
  getModelFilePath,
  getPresetDirectory,
  hasModelFile,
  type ModelDirectory,
  readModelJson,
} from './model-directory.ts';
import { NATIVE_MODEL_FILES, OPTIONAL_READING_FILES } from './native-layout.ts';

export type LocatedReader =
  | ({ kind: 'native' } & ModelDirectory)
  | ({ kind: 'ctc'; descriptor: CtcDescriptor } & ModelDirectory)
  | { kind: 'chat'; name: string; endpoint: string; promptPath: string; descriptor: ChatDescriptor };

export function locateReader(config: ReaderConfig): LocatedReader {
  const { name, path, endpoint } = config;
  if (!path && !endpoint && PRESETS.includes(name)) return { kind: 'native', ...getPresetDirectory(name) };
  if (path && !existsSync(path))
    throw new Fault('missing', `The model "${name}" is no longer at ${path}. Choose another model.`);
  const directory = path && statSync(path).isFile() ? dirname(path) : (path ?? BUNDLED_DIRECTORY);
  const descriptor = path
    ? findDescriptor(name, path)
    : (CATALOGUE.get(name) ?? parseDescriptor({ kind: 'chat' }, name));
  if (descriptor?.kind === 'chat') return locateChatReader(config, descriptor, directory);
  if (endpoint) throw new Fault('usage', `--model: "${name}" runs on this machine. Omit "@${endpoint}".`);
  return descriptor ? { kind: 'ctc', name, directory, descriptor } : { kind: 'native', name, directory };
}

function locateChatReader(
  { name, endpoint, prompt, scope }: ReaderConfig,
  descriptor: ChatDescriptor,
  directory: string,
): LocatedReader {
  if (!endpoint) {
    const example = `--model ${name}@http://127.0.0.1:8080/v1`;
    throw new Fault('usage', `"${name}" runs on a server. Add its address, as in ${example}`);
  }
  const promptPath = prompt ?? (descriptor.prompt && join(directory, descriptor.prompt));
  if (!promptPath && descriptor.ownPrompt)
    throw new Fault('usage', `"${name}" needs the prompt that it was trained with. Name that file with --prompt.`);
  return {
    kind: 'chat',
    name,
    endpoint,
    promptPath: promptPath ?? join(BUNDLED_DIRECTORY, 'prompt.txt'),
    descriptor: { ...descriptor, model: descriptor.model ?? name, scope: scope ?? descriptor.scope },
  };
}

/** Reads or infers the descriptor of a file or directory. Returns undefined for a native model. */
export function findDescriptor(name: string, path: string): Descriptor | undefined {
  if (statSync(path).isFile()) return parseDescriptor(readModelJson(name, path), path);
  const hasFile = (file: string): boolean => existsSync(join(path, file));
  if (hasFile(DESCRIPTOR_FILE)) return findDescriptor(name, join(path, DESCRIPTOR_FILE));
  if (NATIVE_MODEL_FILES.some(hasFile)) return undefined;
  const candidates = [...MODEL_FAMILIES.values()].filter((family) => hasFile(family.alphabet.file));
  // The two DE-HTR families have the same file names, and differ in their channel count.
  const channelCount =
    candidates.length > 1 && (Object(readModelJson(name, join(path, 'config.json'))).input_channels ?? 3);
  const family = candidates.find((candidate) => !channelCount || candidate.channels === channelCount);
  if (family) return family;
  const layouts = [[DESCRIPTOR_FILE], NATIVE_MODEL_FILES, ...[...MODEL_FAMILIES.values()].map(listDescriptorFiles)];
  const expected = [...new Set(layouts.map((files) => files.join(', ')))].join('; ');
  throw new Fault('usage', `${path} holds no model. Expected one of these sets of files: ${expected}.`);
}

/** The names of the files that reading with a native model loads. */
export const listNativeReadingFiles = (model: ModelDirectory): string[] => [
  ...NATIVE_MODEL_FILES,
  ...OPTIONAL_READING_FILES.filter((file) => hasModelFile(model, file)),
];

/** The paths of the files that determine a reader's output. */
export function listReaderFiles(reader: LocatedReader): string[] {
  if (reader.kind === 'chat') return [reader.promptPath];
  const files = reader.kind === 'native' ? listNativeReadingFiles(reader) : listDescriptorFiles(reader.descriptor);
  return files.map((file) => getModelFilePath(reader, file));
}
