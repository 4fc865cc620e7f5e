import { Fault } from '../domain/errors.ts';
import { selectPages } from '../domain/page-ranges.ts';
import type { Settings } from '../domain/settings.ts';
import type { SourceCollection, SourceDocument } from '../domain/source.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { assertMemberCount } from '../sources/collection.ts';
import { openSource } from '../sources/open-source.ts';
import { openUpload } from '../sources/open-upload.ts';
import type { Uploads } from '../sources/uploads.ts';
import { findCanvas } from '../store/canvases.ts';
import { type Store, withWriteTransaction } from '../store/database.ts';
import { getSourceDocument, type StoredDocument } from '../store/documents.ts';
import { listPageConfigs, type PageConfig } from '../store/page-configs.ts';
import { cancelPages, enqueuePages, prioritizePage, requeueUnfinishedPages } from '../store/queue.ts';
import type { QueueRunner } from '../workers/queue-runner.ts';
import type { ModelService } from './models.ts';
import { planReading, type ReadingOverrides } from './reading-plan.ts';
import { saveDocument } from './source-sync.ts';

export interface QueueRequest extends ReadingOverrides {
  /** Positions or labels, as in 1-10,14 or 13r-15v. Default: all pages. */
  pages?: string;
}

export interface AddSourceRequest extends QueueRequest {
  source: string;
  /** Whether `source` may be a path on this machine. */
  allowFiles: boolean;
}

export interface FailedMember {
  source: string;
  error: string;
}

export interface AddSourceResult {
  documents: StoredDocument[];
  /** Set if the source is a collection: the members that could not be added. */
  failures?: FailedMember[];
  warnings: string[];
}

interface Dependencies {
  store: Store;
  uploads: Uploads;
  fetcher: Fetcher;
  runner: QueueRunner;
  models: ModelService;
  defaultSettings: Settings;
}

/** Whether an error concerns one source only, so that the other sources of a request can still be added. */
export const isSourceFault = (error: unknown): error is Fault => error instanceof Fault && error.kind !== 'system';

/** Adds sources, and decides which of their pages are in the queue. */
export class ReadingService {
  readonly #dependencies: Dependencies;
  /** For a page that has no stored settings, where the request gives none. */
  readonly defaultSettings: Settings;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    this.defaultSettings = dependencies.defaultSettings;
  }

  /** Opens a source and queues its pages. `onDocument` is called for each document as soon as it is queued. */
  async addSource(
    request: AddSourceRequest,
    onDocument?: (document: StoredDocument) => void,
  ): Promise<AddSourceResult> {
    const { fetcher, runner, uploads } = this.#dependencies;
    const { allowFiles } = request;
    const isUpload = allowFiles && uploads.resolveLocation(request.source) === request.source;
    const source = await (isUpload ? openUpload(request.source) : openSource(request.source, { fetcher, allowFiles }));
    const result: AddSourceResult = { documents: [], warnings: source.warnings };
    const addDocument = (sourceDocument: SourceDocument): void => {
      const document = this.queueDocument(sourceDocument, request);
      result.documents.push(document);
      onDocument?.(document);
      runner.pollQueue();
    };
    if ('canvases' in source) addDocument(source);
    else result.failures = await this.#addMembers(source, allowFiles, addDocument);
    return result;
  }

  /** Stores a source that is already open, and queues those of the requested pages that need reading. */
  queueDocument(source: SourceDocument, request: QueueRequest): StoredDocument {
    const { store, uploads } = this.#dependencies;
    uploads.markUsed(source.location);
    const requestedPages = new Set(selectPages(source, request.pages));
    return withWriteTransaction(store, () => {
      const document = saveDocument(store, source);
      this.#queuePages(document, ({ number }) => requestedPages.has(number), request);
      return document;
    });
  }

  /**
   * Queues those of `pages` that are unread, or that `model` has not read, each with its stored settings.
   * The default for `pages` is every page that has been requested so far.
   */
  readPages(document: StoredDocument, { model, pages }: Pick<QueueRequest, 'model' | 'pages'>): void {
    const { store, runner } = this.#dependencies;
    withWriteTransaction(store, () => {
      const pageNumbers = pages && new Set(selectPages(getSourceDocument(store, document.id), pages));
      const isRequested = ({ number, status }: PageConfig): boolean =>
        pageNumbers ? pageNumbers.has(number) : status !== 'skipped';
      this.#queuePages(document, isRequested, { model });
    });
    runner.pollQueue();
  }

  /** Takes the document's pending pages off the queue. Existing readings stay. */
  cancel(document: StoredDocument): void {
    cancelPages(this.#dependencies.store, document.id);
    this.#dependencies.runner.pollQueue();
  }

  /** Queues the pages that failed or were cancelled. */
  retryPages(document: StoredDocument): void {
    requeueUnfinishedPages(this.#dependencies.store, document.id);
    this.#dependencies.runner.pollQueue();
  }

  /** Moves a page to the front of the queue, if it is queued. */
  prioritizePage(document: StoredDocument, page: number): void {
    const { store } = this.#dependencies;
    const canvas = findCanvas(store, document, page);
    if (canvas.status === 'queued') prioritizePage(store, canvas.id);
  }

  #queuePages(document: StoredDocument, isRequested: (page: PageConfig) => boolean, overrides: ReadingOverrides): void {
    const { store, models } = this.#dependencies;
    const pages = listPageConfigs(store, document.id).filter(isRequested);
    for (const { config, pageNumbers } of planReading(pages, overrides, models, this.defaultSettings))
      enqueuePages(store, document.id, pageNumbers, config);
  }

  async #addMembers(
    collection: SourceCollection,
    allowFiles: boolean,
    addDocument: (document: SourceDocument) => void,
  ): Promise<FailedMember[]> {
    const { fetcher } = this.#dependencies;
    const failures: FailedMember[] = [];
    // Iterating a Map visits the entries that are added meanwhile, and each key once, so cycles end.
    const parentByMember = new Map(collection.members.map(({ location }) => [location, collection.location]));
    for (const [source, collectionLocation] of parentByMember) {
      try {
        const member = await openSource(source, { fetcher, allowFiles, collectionLocation });
        if ('canvases' in member) addDocument(member);
        else {
          assertMemberCount(parentByMember.size + member.members.length);
          for (const { location } of member.members) parentByMember.set(location, member.location);
        }
      } catch (error) {
        if (!isSourceFault(error)) throw error;
        failures.push({ source, error: error.message });
      }
    }
    return failures;
  }
}
