// Selects the directory of a fine-tuned model, and writes it.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import type { FineTuneMetadata } from '../domain/fine-tuning.ts';
import { CATALOGUE } from '../models/descriptor.ts';
import { ALL_NATIVE_MODEL_FILES, NATIVE_MODEL_FILES } from '../models/native-layout.ts';
import { FINE_TUNE_METADATA_FILE, type ModelRegistry, readFineTuneMetadata } from '../models/registry.ts';
import type { LabeledDocument } from './labeled-document.ts';
import { includesTrainingData, isSameSource } from './provenance.ts';

const MAX_DEFAULT_NAME_LENGTH = 40;

/**
 * An explicit name may replace a model of the same source. A default name replaces only a model whose training data
 * `document` includes, and otherwise gets a numeric suffix.
 */
export function selectRegistryDirectory(
  registry: ModelRegistry,
  document: LabeledDocument,
  explicitName?: string,
): string {
  const canReplace = explicitName === undefined ? includesTrainingData : isSameSource;
  const isAvailable = (name: string): boolean => {
    const existing = registry.findModel(name);
    if (!existing) return !CATALOGUE.has(name.toLowerCase());
    const metadata = readFineTuneMetadata(existing);
    return metadata !== undefined && canReplace(document, metadata);
  };
  const defaultName = buildDefaultName(document.label);
  let name = explicitName?.trim().normalize() ?? defaultName;
  for (let suffix = 2; explicitName === undefined && !isAvailable(name); suffix++) name = `${defaultName}-${suffix}`;
  if (!isAvailable(name))
    throw new Fault('conflict', `name: "${name}" belongs to another model. Choose another name, or remove that model.`);
  return registry.findModel(name)?.path ?? registry.getModelDirectory(name);
}

function buildDefaultName(label: string): string {
  const unaccented = label.normalize('NFKD').toLowerCase().replace(/\p{M}/gu, '');
  return ['hand', ...(unaccented.match(/[\p{L}\p{N}]+/gu) ?? [])]
    .join('-')
    .slice(0, MAX_DEFAULT_NAME_LENGTH)
    .replace(/[-\p{Cs}]+$/u, '');
}

export const hasLearnedModel = (directory: string): boolean => existsSync(join(directory, FINE_TUNE_METADATA_FILE));

export function resolveOutputDirectory(directory: string): string {
  const hasModel = NATIVE_MODEL_FILES.some((file) => existsSync(join(directory, file)));
  if (hasModel && !hasLearnedModel(directory))
    throw new Fault('usage', `--out: ${directory} holds a model that was not learned. Give another directory.`);
  return resolve(directory);
}

/** All files are staged before any is replaced, so that a full disk leaves an earlier model intact. */
export function writeModelDirectory(
  directory: string,
  files: Record<string, Uint8Array>,
  metadata: FineTuneMetadata,
): void {
  const isNew = !existsSync(directory);
  const stagingDirectory = isNew ? join(dirname(directory), `.${basename(directory)}.part`) : join(directory, '.part');
  const entries = Object.entries({ ...files, [FINE_TUNE_METADATA_FILE]: `${JSON.stringify(metadata, null, 2)}\n` });
  // A large network of the earlier model would not fit the new alphabet.
  const obsoleteFiles = hasLearnedModel(directory) ? ALL_NATIVE_MODEL_FILES.filter((file) => !(file in files)) : [];
  try {
    rmSync(stagingDirectory, { recursive: true, force: true });
    mkdirSync(stagingDirectory, { recursive: true });
    for (const [file, content] of entries) writeFileSync(join(stagingDirectory, file), content, { flush: true });
    if (isNew) renameSync(stagingDirectory, directory);
    else for (const [file] of entries) renameSync(join(stagingDirectory, file), join(directory, file));
    for (const file of obsoleteFiles) rmSync(join(directory, file), { force: true });
  } catch (error) {
    const problem = `The model cannot be written to ${directory} (${getErrorMessage(error)})`;
    throw new Fault('system', `${problem}. Free some disk space, or give another directory.`);
  } finally {
    if (existsSync(stagingDirectory)) rmSync(stagingDirectory, { recursive: true });
  }
}
