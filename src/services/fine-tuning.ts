// The `learn` use case: fine-tunes a model in a worker, and saves it if it reads held-out lines better.
import { basename } from 'node:path';
import { DEFAULT_READERS, PRESETS, type ReaderConfig } from '../domain/ensemble.ts';
import { Fault } from '../domain/errors.ts';
import type { FineTuneReport } from '../domain/fine-tuning.ts';
import type { LabeledDocument } from '../finetuning/labeled-document.ts';
import {
  hasLearnedModel,
  resolveOutputDirectory,
  selectRegistryDirectory,
  writeModelDirectory,
} from '../finetuning/output-directory.ts';
import { buildFineTuneMetadata } from '../finetuning/provenance.ts';
import { buildTrainingSet } from '../finetuning/training-set.ts';
import { locateReader } from '../models/locate-reader.ts';
import { getModelFilePath, hasModelFile, type ModelDirectory, readModelFile } from '../models/model-directory.ts';
import { ALL_NATIVE_MODEL_FILES } from '../models/native-layout.ts';
import { type ModelRegistry, readFineTuneMetadata } from '../models/registry.ts';
import type { Fetcher } from '../net/fetcher.ts';
import type { QueueRunner } from '../workers/queue-runner.ts';
import type { ModelService } from './models.ts';

interface Dependencies {
  fetcher: Fetcher;
  runner: QueueRunner;
  registry: ModelRegistry;
  models: ModelService;
}

export interface FineTuneRequest {
  /** The base model: a name that `ModelService` lists. */
  model?: string;
  /** The new model's name in the registry. The default comes from the document's label. */
  name?: string;
  /** A directory to use instead of the registry. If fine-tuning does not help and it has no model, it gets the base. */
  out?: string;
  onProgress?(fraction: number): void;
}

export async function learnModel(
  { fetcher, runner, registry, models }: Dependencies,
  document: LabeledDocument,
  { model, name, out, onProgress }: FineTuneRequest,
): Promise<FineTuneReport> {
  const { reader, baseModel } = findBaseModel(models, model);
  const selectDirectory = (): string =>
    out ? resolveOutputDirectory(out) : selectRegistryDirectory(registry, document, name);
  // Rejects an invalid name or directory before training.
  selectDirectory();
  const baseFiles = readAllFiles(baseModel);
  const baseMetadata = readFineTuneMetadata(reader);
  const trainingSet = await buildTrainingSet(document, fetcher, (canvas, settings) =>
    runner.readImmediately({ canvas, location: document.location, job: models.buildReadingConfig([reader], settings) }),
  );
  if (trainingSet.corrected.length === 0) {
    const problem = `No line of "${document.label}" has been corrected or confirmed yet`;
    throw new Fault('conflict', `${problem}. Review a page, then learn from it.`);
  }
  const { files, ...result } = await runner.pool.fineTuneModel({ baseModel, trainingSet }, onProgress);
  const report = { ...result, kept: files !== undefined, corrected: trainingSet.corrected.length };
  if (!files && (!out || hasLearnedModel(out))) return report;
  // Selected again, because a concurrent request may have taken the name during training.
  const directory = selectDirectory();
  const metadata = buildFineTuneMetadata(files ? document : { ...document, pages: [] }, baseMetadata);
  writeModelDirectory(directory, { ...baseFiles, ...files }, metadata);
  return { ...report, name: basename(directory) };
}

/** The first native reader of `model`. Without `model`, the default preset is the fallback. */
function findBaseModel(models: ModelService, model?: string): { reader: ReaderConfig; baseModel: ModelDirectory } {
  for (const reader of [...models.resolveReaders(model), ...(model === undefined ? DEFAULT_READERS : [])]) {
    const located = locateReader(reader);
    if (located.kind === 'native') return { reader, baseModel: located };
  }
  const advice = `Choose ${PRESETS.join(', ')} or a model that was learned from them`;
  throw new Fault('usage', `model: "${model}" cannot learn. ${advice}.`);
}

function readAllFiles(model: ModelDirectory): Record<string, Uint8Array> {
  const files = ALL_NATIVE_MODEL_FILES.filter((file) => hasModelFile(model, file));
  return Object.fromEntries(files.map((file) => [file, readModelFile(model.name, getModelFilePath(model, file))]));
}
