import type { RuntimeOptions } from '../models/load-ensemble.ts';
import type { ModelRegistry } from '../models/registry.ts';
import type { Store } from '../store/database.ts';
import { getQueueLengths } from '../store/queue.ts';
import type { Logger } from '../util/logger.ts';
import type { QueueRunner, RunnerStartOptions } from '../workers/queue-runner.ts';
import type { Dispatcher } from '../workers/redis/dispatcher.ts';
import { waitUntilRead } from '../workers/wait-until-read.ts';
import type { ModelService } from './models.ts';

interface Dependencies {
  store: Store;
  runner: QueueRunner;
  registry: ModelRegistry;
  models: ModelService;
  runtime: RuntimeOptions;
}

/** Starts, observes and stops the processes that read the queued pages. */
export class WorkerService implements AsyncDisposable {
  readonly #dependencies: Dependencies;
  #dispatcher?: Dispatcher;
  /** The queue runner's events. */
  readonly events: Pick<QueueRunner, 'on' | 'off'>;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    // Each concurrent `waitUntilRead` adds a listener.
    this.events = dependencies.runner.setMaxListeners(0);
  }

  /** Reads whatever is queued, now or later. */
  start(options?: RunnerStartOptions): void {
    this.#dependencies.runner.start(options);
  }

  /** Has a worker load the default readers, so that this overlaps with opening a source. */
  preloadModel(): void {
    const { runner, registry, models, runtime } = this.#dependencies;
    runner.executor.preloadModel({ ensemble: registry.getEnsembleConfig(models.defaultReaders), runtime });
  }

  /** From now on, `dubia worker` processes that are connected to this Redis read the queued pages. */
  async connectRedis(url: string, log: Logger): Promise<void> {
    const { runner, models } = this.#dependencies;
    const { Dispatcher } = await import('../workers/redis/dispatcher.ts');
    this.#dispatcher = await Dispatcher.open({
      url,
      log,
      localExecutor: runner.pool,
      listEnsembles: () => [...models.getReadersByName().values()],
    });
    runner.executor = this.#dispatcher;
  }

  /**
   * Resolves when no page of these documents is pending, whichever process reads them.
   * @param documentIds May grow until `adding` settles.
   */
  waitUntilRead(
    documentIds: number[],
    adding: Promise<unknown> = Promise.resolve(),
    onPending?: (pageCount: number) => void,
  ): Promise<void> {
    return waitUntilRead(this.#dependencies, documentIds, adding, onPending);
  }

  /** Page counts over all documents and processes. */
  getQueueLengths(): Record<'queued' | 'reading', number> {
    return getQueueLengths(this.#dependencies.store);
  }

  /** The number of pages that can be read at once. */
  getSlotCount(): number {
    return this.#dependencies.runner.executor.size;
  }

  /** Kills the workers synchronously. Their pages go back to the queue. */
  stop(): void {
    this.#dependencies.runner.close();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.stop();
    await this.#dispatcher?.close();
  }
}
