// Downloads a model from a hub into a model directory.
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Fault } from '../domain/errors.ts';
import { sum } from '../util/numbers.ts';
import { type CtcDescriptor, DESCRIPTOR_FILE, type Hub, listDescriptorFiles, MODEL_FAMILIES } from './descriptor.ts';
import { downloadHubFile, findHubFiles } from './hub-client.ts';
import { findDescriptor } from './locate-reader.ts';
import { ALL_NATIVE_MODEL_FILES, ALPHABET_FILE, NATIVE_MODEL_FILES } from './native-layout.ts';

type ByteProgressCallback = (bytes: number, totalBytes: number) => void;

/** The files from which `findDescriptor` infers the kind of a model. */
const IDENTIFYING_FILES = [
  ...new Set([DESCRIPTOR_FILE, ALPHABET_FILE, ...MODEL_FAMILIES.values().map((family) => family.alphabet.file)]),
];

/**
 * `directory` appears only when it is complete. The staging directory has a fixed name, so an interrupted download
 * resumes. Without `descriptor`, the kind of model is inferred from the files in the repository.
 */
export async function installModel(
  directory: string,
  hub: Hub,
  descriptor: CtcDescriptor | undefined,
  onProgress: ByteProgressCallback,
): Promise<void> {
  const stagingDirectory = join(dirname(directory), `.${basename(directory)}`);
  const download = (names: string[], requiredNames = names): Promise<void> =>
    downloadFiles(hub, names, requiredNames, stagingDirectory, onProgress);
  if (descriptor) {
    await download(listDescriptorFiles(descriptor));
    writeFileSync(join(stagingDirectory, DESCRIPTOR_FILE), `${JSON.stringify(descriptor, null, 2)}\n`);
  } else {
    await download(IDENTIFYING_FILES, []);
    const inferred = findDescriptor(hub.repository, stagingDirectory);
    if (inferred?.kind === 'chat')
      throw new Fault('usage', `${hub.repository} runs on a server. Serve it, and give --model NAME@URL.`);
    await (inferred ? download(listDescriptorFiles(inferred)) : download(ALL_NATIVE_MODEL_FILES, NATIVE_MODEL_FILES));
  }
  renameSync(stagingDirectory, directory);
}

async function downloadFiles(
  hub: Hub,
  names: string[],
  requiredNames: string[],
  directory: string,
  onProgress: ByteProgressCallback,
): Promise<void> {
  const { repository, revision } = hub;
  const files = await findHubFiles(hub, names);
  if (files.length === 0) {
    const expected = `expected one of ${names.join(', ')}`;
    throw new Fault('input', `The hub has no model at ${repository} (${revision}): ${expected}. Check the name.`);
  }
  const missingNames = requiredNames.filter((name) => !files.some((file) => file.name === name));
  if (missingNames.length > 0)
    throw new Fault('input', `Expected ${missingNames.join(', ')} in ${repository}, but the hub has no such file.`);
  mkdirSync(directory, { recursive: true });
  const totalBytes = sum(files.map((file) => file.size));
  let completedBytes = 0;
  for (const file of files) {
    await downloadHubFile(file, join(directory, file.name), (bytes) => onProgress(completedBytes + bytes, totalBytes));
    completedBytes += file.size;
  }
}
