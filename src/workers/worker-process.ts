// The entry point of a child process that reads pages and fine-tunes. It never opens the database, and it exits with
// its parent.

import type { EnsembleConfig } from '../domain/ensemble.ts';
import { type SerializedError, serializeError } from '../domain/errors.ts';
import type { PageReading } from '../domain/reading.ts';
import type { FineTuneResult } from '../finetuning/fine-tune.ts';
import type { TrainingSet } from '../finetuning/training-line.ts';
import { computePerceptualHash } from '../image/perceptual-hash.ts';
import { loadEnsemble, type RuntimeOptions } from '../models/load-ensemble.ts';
import type { ModelDirectory } from '../models/model-directory.ts';
import { computeModelIdentity } from '../models/model-identity.ts';
import { openModelFiles } from '../models/node-runtime.ts';
import type { Ensemble } from '../recognition/ensemble/ensemble.ts';
import type { PageTask } from '../recognition/page-task.ts';
import { readPage } from '../recognition/read-page.ts';
import { type StageSeconds, Stopwatch } from '../util/stopwatch.ts';

/** Loads the readers, and gets no reply. */
export interface PreloadRequest {
  ensemble: EnsembleConfig;
  runtime: RuntimeOptions;
}

export interface PageRequest extends PreloadRequest {
  task: PageTask;
  needsDebugReport?: boolean;
}

export interface FineTuneJob {
  baseModel: ModelDirectory;
  trainingSet: TrainingSet;
}

export interface PageResult {
  reading: PageReading;
  imageHash: string;
  seconds: StageSeconds;
  /** The debug report, if one was requested. */
  html?: string;
}

export type WorkerRequest = PreloadRequest | PageRequest | FineTuneJob;
export type WorkerReply = { result: PageResult | FineTuneResult } | SerializedError;
export type WorkerMessage = WorkerReply | { progress: number };

const sendMessage = (message: WorkerMessage): void => void process.send?.(message, () => {});

/** The most recently requested ensemble. */
let cached: { key: string; ensemble: Promise<Ensemble> } | undefined;

async function getEnsemble({ ensemble: config, runtime }: PreloadRequest): Promise<Ensemble> {
  const key = JSON.stringify([computeModelIdentity(config).hash, config.readers]);
  const entry = cached?.key === key ? cached : { key, ensemble: loadEnsemble(config, runtime) };
  cached = entry;
  try {
    return await entry.ensemble;
  } catch (error) {
    // The cause may be temporary, such as a lack of memory, so the next request loads again.
    if (cached === entry) cached = undefined;
    throw error;
  }
}

async function handlePageRequest(request: PageRequest): Promise<PageResult> {
  const { task, needsDebugReport } = request;
  const ensemble = await getEnsemble(request);
  const imageHash = computePerceptualHash(task.image);
  const stopwatch = new Stopwatch();
  if (!needsDebugReport) {
    return { reading: await readPage(task, ensemble, { stopwatch }), imageHash, seconds: stopwatch.seconds };
  }
  const { readWithDebugReport } = await import('../evaluation/debug-report.ts');
  return { ...(await readWithDebugReport(task, ensemble, { stopwatch })), imageHash, seconds: stopwatch.seconds };
}

async function runFineTuneJob({ baseModel, trainingSet }: FineTuneJob): Promise<FineTuneResult> {
  const { fineTuneModel } = await import('../finetuning/fine-tune.ts');
  return fineTuneModel(openModelFiles(baseModel), trainingSet, (progress) => sendMessage({ progress }));
}

process.on('message', (request: WorkerRequest) => {
  const reply = (result: Promise<PageResult | FineTuneResult>): Promise<void> =>
    result.then((result) => ({ result }), serializeError).then(sendMessage);
  if ('trainingSet' in request) void reply(runFineTuneJob(request));
  else if ('task' in request) void reply(handlePageRequest(request));
  // The first page request reports a failure to load.
  else getEnsemble(request).catch(() => {});
});
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
// Ctrl-C signals the whole process group. The parent decides what happens.
process.on('SIGINT', () => {});
