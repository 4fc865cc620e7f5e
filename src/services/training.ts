import { type CalibrationReport, calibrateEnsemble } from '../calibration/calibrate.ts';
import { Fault } from '../domain/errors.ts';
import type { FineTuneReport, FineTuneStatus } from '../domain/fine-tuning.ts';
import type { Settings } from '../domain/settings.ts';
import type { LabeledDocument } from '../finetuning/labeled-document.ts';
import { loadLabelsFromSource } from '../finetuning/source-labels.ts';
import type { RuntimeOptions } from '../models/load-ensemble.ts';
import type { ModelRegistry } from '../models/registry.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { openSource } from '../sources/open-source.ts';
import type { Store } from '../store/database.ts';
import { findDocument, type StoredDocument } from '../store/documents.ts';
import type { QueueRunner } from '../workers/queue-runner.ts';
import { getLabelsFromDocument } from './document-labels.ts';
import { isStoredDocumentId } from './documents.ts';
import { type FineTuneRequest, learnModel } from './fine-tuning.ts';
import type { ModelService } from './models.ts';

export type { CalibrationMetrics, CalibrationReport } from '../calibration/calibrate.ts';

interface Dependencies {
  store: Store;
  fetcher: Fetcher;
  runner: QueueRunner;
  registry: ModelRegistry;
  runtime: RuntimeOptions;
  models: ModelService;
  defaultSettings: Settings;
}

/** Fine-tunes models and calibrates confidence on labelled lines. */
export class TrainingService {
  readonly #dependencies: Dependencies;
  readonly #statusByDocumentKey = new Map<string, FineTuneStatus>();

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** A stored document's lines, labelled by its corrections. */
  getDocumentLabels(document: StoredDocument, pages?: string): LabeledDocument {
    return getLabelsFromDocument(this.#dependencies.store, document, pages);
  }

  /** @param input A stored document's id, or a source that has ALTO or PAGE files. It may be any path on this machine. */
  async loadLabels(input: string, options: { pages?: string; truth?: string }): Promise<LabeledDocument> {
    const { store, fetcher } = this.#dependencies;
    if (isStoredDocumentId(input)) {
      if (options.truth) {
        const advice = 'Use `dubia import` in place of --truth';
        throw new Fault('usage', `The stored document ${input} is labelled by its corrections. ${advice}.`);
      }
      return this.getDocumentLabels(findDocument(store, input), options.pages);
    }
    const source = await openSource(input, { fetcher, allowFiles: true });
    if ('members' in source) throw new Fault('usage', `${input} is a collection. Name one of its manifests.`);
    return loadLabelsFromSource(source, fetcher, options);
  }

  learn(labels: LabeledDocument, request: FineTuneRequest): Promise<FineTuneReport> {
    return learnModel(this.#dependencies, labels, request);
  }

  /** Learns from a stored document's corrections, and records the progress and the result for `getLearningStatus`. */
  async learnFromDocument(
    document: StoredDocument,
    { pages, ...request }: FineTuneRequest & { pages?: string },
  ): Promise<FineTuneReport> {
    const status: FineTuneStatus = { running: true, progress: 0 };
    this.#statusByDocumentKey.set(document.key, status);
    const onProgress = (fraction: number): void => {
      status.progress = fraction;
    };
    try {
      status.report = await this.learn(this.getDocumentLabels(document, pages), { ...request, onProgress });
      return status.report;
    } catch (error) {
      status.error = error instanceof Fault ? error.message : "Learning failed. The server's log has the cause.";
      throw error;
    } finally {
      Object.assign(status, { running: false, progress: undefined });
    }
  }

  /** The status of the most recent `learnFromDocument` in this process. */
  getLearningStatus(document: StoredDocument): FineTuneStatus {
    return this.#statusByDocumentKey.get(document.key) ?? { running: false };
  }

  /** Fits a calibration for the default readers, and saves it if it is better than the one that they have. */
  async calibrate(documents: LabeledDocument[], onProgress: (fraction: number) => void): Promise<CalibrationReport> {
    const { registry, models, fetcher, runtime, defaultSettings } = this.#dependencies;
    const readers = models.defaultReaders;
    const context = { config: registry.getEnsembleConfig(readers), fetcher, runtime, settings: defaultSettings };
    const report = await calibrateEnsemble(context, documents, onProgress);
    if (report.fit) registry.saveCalibration(readers, report.fit);
    return report;
  }

  /** Removes the calibration of the default readers. */
  deleteCalibration(): void {
    this.#dependencies.registry.deleteCalibration(this.#dependencies.models.defaultReaders);
  }
}
