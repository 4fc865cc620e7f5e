// The composition root of the application layer. It creates the resources, gives each service those that it needs,
// and holds no rule itself.
import { join } from 'node:path';
import type { ReaderConfig } from '../domain/ensemble.ts';
import { applyOverrides, DEFAULT_SETTINGS, type SettingsOverrides } from '../domain/settings.ts';
import type { RuntimeOptions } from '../models/load-ensemble.ts';
import { ModelRegistry } from '../models/registry.ts';
import { Fetcher, type FetcherOptions } from '../net/fetcher.ts';
import type { Uploads } from '../sources/uploads.ts';
import { IMAGE_CACHE_DIRECTORY } from '../store/data-directory.ts';
import type { Store } from '../store/database.ts';
import { QueueRunner } from '../workers/queue-runner.ts';
import { AnnotationService } from './annotations.ts';
import { assignReadingToCanvas } from './canvas-identity.ts';
import { CorrectionService } from './correction-service.ts';
import { openDataDirectory } from './data-directory.ts';
import { DocumentService } from './documents.ts';
import { EvaluationService } from './evaluation.ts';
import { ExportService } from './export-service.ts';
import { ImageService } from './images.ts';
import { ModelService } from './models.ts';
import { NoteService } from './notes.ts';
import { republishStalePages, storePage } from './page-publishing.ts';
import { ReadingService } from './reading.ts';
import { SearchService } from './search.ts';
import { TrainingService } from './training.ts';
import { TrashService } from './trash.ts';
import { WorkerService } from './workers.ts';
import { WriteLockService } from './write-lock.ts';

export { SORTS } from '../search/annotation-query.ts';
export type { StoredDocument } from '../store/documents.ts';
export type { DocumentScope } from '../store/notes.ts';

export interface ServicesOptions {
  dataDirectory: string;
  /** The data directory that holds the models and calibrations. Default: `dataDirectory`. */
  modelDataDirectory?: string;
  workerCount: number;
  /** These two apply to a page for which neither the request nor the store gives a value. */
  defaultReaders?: ReaderConfig[];
  defaultSettings?: SettingsOverrides;
  device?: RuntimeOptions['device'];
  /** Where to write an HTML debug report of each page that is read. */
  snapshotDirectory?: string;
  network?: Omit<FetcherOptions, 'cacheDirectory'>;
}

/** What the services share. Only they, tests and benchmarks use it. */
export interface Resources {
  store: Store;
  fetcher: Fetcher;
  runner: QueueRunner;
  registry: ModelRegistry;
  runtime: RuntimeOptions;
}

/** The use cases of one data directory. */
export interface Services extends AsyncDisposable {
  documents: DocumentService;
  trash: TrashService;
  reading: ReadingService;
  workers: WorkerService;
  models: ModelService;
  annotations: AnnotationService;
  search: SearchService;
  corrections: CorrectionService;
  notes: NoteService;
  images: ImageService;
  export: ExportService;
  evaluation: EvaluationService;
  training: TrainingService;
  uploads: Uploads;
  writeLock: WriteLockService;
  resources: Resources;
  /** Stops the workers, and closes the connections and the database. */
  close(): Promise<void>;
  /** The synchronous part of `close`, for a process that is about to exit. */
  closeSync(): void;
}

/** No page is read until `workers.start()`. */
export function openServices(options: ServicesOptions): Services {
  const data = openDataDirectory(options.dataDirectory);
  const { store } = data;
  republishStalePages(store);
  const fetcher = new Fetcher({ ...options.network, cacheDirectory: join(data.path, IMAGE_CACHE_DIRECTORY) });
  const registry = new ModelRegistry(options.modelDataDirectory ?? data.path);
  const runtime = { headers: options.network?.headers, device: options.device };
  const runner = new QueueRunner({
    store,
    fetcher,
    dataDirectory: data.path,
    workerCount: options.workerCount,
    runtime,
    debugReportDirectory: options.snapshotDirectory,
    storePage: (claim, page) => storePage(store, assignReadingToCanvas(store, claim, page), page),
  });
  const defaultSettings = applyOverrides(DEFAULT_SETTINGS, options.defaultSettings);
  const models = new ModelService({ registry, store }, options.defaultReaders);
  const workers = new WorkerService({ store, runner, registry, models, runtime });
  const reading = new ReadingService({ store, uploads: data.uploads, fetcher, runner, models, defaultSettings });
  const trash = new TrashService(data);
  const expirySchedule = trash.scheduleExpiry();
  const close = async (): Promise<void> => {
    await expirySchedule[Symbol.asyncDispose]();
    await workers[Symbol.asyncDispose]();
    await fetcher.close();
    data[Symbol.dispose]();
  };
  return {
    documents: new DocumentService(data),
    trash,
    reading,
    workers,
    models,
    annotations: new AnnotationService({ store }),
    search: new SearchService({ store }),
    corrections: new CorrectionService({ store, fetcher, runner, models, defaultSettings }),
    notes: new NoteService({ store }),
    images: new ImageService({ store, fetcher }),
    export: new ExportService({ store, fetcher }),
    evaluation: new EvaluationService({ store, fetcher, reading }),
    training: new TrainingService({ store, fetcher, runner, registry, runtime, models, defaultSettings }),
    uploads: data.uploads,
    writeLock: new WriteLockService({ store }),
    resources: { store, fetcher, runner, registry, runtime },
    close,
    closeSync() {
      workers.stop();
      data[Symbol.dispose]();
    },
    [Symbol.asyncDispose]: close,
  };
}
