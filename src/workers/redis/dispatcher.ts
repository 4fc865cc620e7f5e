import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, QueueEvents } from 'bullmq';
import { getEnsembleName, type ReaderConfig } from '../../domain/ensemble.ts';
import { Fault, unwrapReply } from '../../domain/errors.ts';
import type { Logger } from '../../util/logger.ts';
import { sum } from '../../util/numbers.ts';
import type { PageExecutor } from '../worker-pool.ts';
import type { PageRequest, PageResult } from '../worker-process.ts';
import {
  getPixelsKey,
  getQueueName,
  HEARTBEAT_INTERVAL_MS,
  type JobResult,
  KEY_TTL_MS,
  type Peer,
  PeerRegistry,
  REDIS_KEY_PREFIX,
  type RemotePageJob,
} from './peer-registry.ts';

/** A page that waits for a remote worker's result. */
interface PendingJob {
  queue: Queue<RemotePageJob, JobResult>;
  request: PageRequest;
  isPrioritized: boolean;
  /** Whether `syncJob` is running for it. */
  isSyncing: boolean;
  settle(outcome: JobResult): void;
}

export interface DispatcherOptions {
  url: string;
  /** Reads the pages whose model no remote worker has. */
  localExecutor: PageExecutor;
  /** The default readers first, then the others that a request may name. */
  listEnsembles(): ReaderConfig[][];
  log: Logger;
}

/**
 * Sends fetched pages to `dubia worker` processes. The server does all fetching, so one rate limiter covers each host
 * and workers need neither a disk nor a token. The queue of record is in SQLite: a job that Redis loses is sent again.
 */
export class Dispatcher implements PageExecutor {
  private readonly queues = new Map<string, { queue: Queue<RemotePageJob, JobResult>; events: QueueEvents }>();
  private readonly pendingJobs = new Map<string, PendingJob>();
  private readonly closeController = new AbortController();
  private workers: Peer[] = [];
  private defaultQueueName = '';
  private readonly registry: PeerRegistry;
  private readonly options: DispatcherOptions;

  private constructor(registry: PeerRegistry, options: DispatcherOptions) {
    this.registry = registry;
    this.options = options;
  }

  static async open(options: DispatcherOptions): Promise<Dispatcher> {
    const registry = await PeerRegistry.open(options.url, (error) =>
      options.log.warnThrottled(`Redis: ${error.message}`),
    );
    const dispatcher = new Dispatcher(registry, options);
    await dispatcher.refreshPeers();
    void dispatcher.runHeartbeatLoop();
    return dispatcher;
  }

  get size(): number {
    return sum(this.workers.map(({ slots }) => slots));
  }

  preloadModel(): void {}

  async readPage(request: PageRequest, priority: number, signal?: AbortSignal): Promise<PageResult> {
    const name = getQueueName(request.ensemble.readers);
    // No remote worker may have a model that was fine-tuned here.
    if (name !== this.defaultQueueName && !this.workers.some(({ queues }) => name in queues))
      return this.options.localExecutor.readPage(request, priority, signal);
    signal?.throwIfAborted();
    const id = randomUUID();
    const queue = this.getQueue(name);
    try {
      const outcome = await new Promise<JobResult>((settle) => {
        signal?.addEventListener('abort', () => settle({ lost: true }), { once: true });
        this.pendingJobs.set(id, { queue, request, isPrioritized: priority > 0, isSyncing: false, settle });
        void this.syncJob(id);
      });
      if ('lost' in outcome) throw new Fault('conflict', `Job ${id} was cancelled before a worker returned a result.`);
      return unwrapReply(outcome);
    } finally {
      this.pendingJobs.delete(id);
      void Promise.allSettled([queue.remove(id), this.registry.redis.del(getPixelsKey(id))]);
    }
  }

  async close(): Promise<void> {
    this.closeController.abort();
    // Not awaited, because closing waits for Redis if it is down.
    for (const { queue, events } of this.queues.values()) void Promise.allSettled([queue.close(), events.close()]);
    await this.registry.close();
  }

  private getQueue(name: string): Queue<RemotePageJob, JobResult> {
    const options = { connection: this.registry.redis, prefix: REDIS_KEY_PREFIX };
    let entry = this.queues.get(name);
    if (!entry) {
      entry = {
        queue: new Queue(name, { ...options, streams: { events: { maxLen: 100 } } }),
        events: new QueueEvents(name, options),
      };
      // The peer registry's connection reports errors.
      entry.queue.on('error', () => {});
      entry.events.on('error', () => {}).on('completed', ({ jobId }) => void this.syncJob(jobId));
      this.queues.set(name, entry);
    }
    return entry.queue;
  }

  /** Settles a job that has a result, sends one that Redis does not have, and otherwise renews its pixels. */
  private async syncJob(id: string): Promise<void> {
    const pendingJob = this.pendingJobs.get(id);
    if (!pendingJob || pendingJob.isSyncing) return;
    pendingJob.isSyncing = true;
    try {
      const job = await pendingJob.queue.getJob(id);
      const outcome = job?.returnvalue;
      if (outcome && !('lost' in outcome)) pendingJob.settle(outcome);
      else if (job?.failedReason)
        pendingJob.settle({
          error: `No worker could finish this page (${job.failedReason}). Retry it.`,
          kind: 'remote',
        });
      else if (!job || outcome) await this.sendJob(id, pendingJob);
      else await this.registry.redis.pexpire(getPixelsKey(id), KEY_TTL_MS);
    } catch (error) {
      if (!this.closeController.signal.aborted) this.options.log.warnThrottled(`Redis: ${(error as Error).message}`);
    }
    pendingJob.isSyncing = false;
  }

  private async sendJob(id: string, { queue, request, isPrioritized }: PendingJob): Promise<void> {
    const { image, ...task } = request.task;
    const { pixels, width, height } = image;
    await queue.remove(id);
    await this.registry.redis.set(
      getPixelsKey(id),
      Buffer.from(pixels.buffer, pixels.byteOffset, pixels.length),
      'PX',
      KEY_TTL_MS,
    );
    await queue.add(
      'page',
      { ...task, size: { width, height }, fit: request.ensemble.fit },
      { jobId: id, lifo: isPrioritized },
    );
  }

  private async refreshPeers(): Promise<void> {
    const queueEntries = this.options.listEnsembles().flatMap((readers) => {
      try {
        return [[getQueueName(readers), getEnsembleName(readers)]];
      } catch {
        // A damaged model fails only the pages that request it.
        return [];
      }
    });
    const queues = Object.fromEntries(queueEntries);
    const peers = await this.registry.sendHeartbeat({ role: 'server', queues, slots: 0 });
    const previousSize = this.size;
    this.defaultQueueName = queueEntries[0][0];
    this.workers = peers.filter(
      (peer) => peer.role === 'worker' && Object.keys(peer.queues).some((name) => name in queues),
    );
    if (this.size !== previousSize)
      this.options.log.info({ slots: this.size }, `The workers can now read ${this.size} pages at once.`);
    if (this.size === 0 && this.pendingJobs.size > 0)
      this.options.log.warnThrottled(
        'Pages are waiting for a worker. Start `dubia worker` with the same --queue and --model.',
      );
  }

  private async runHeartbeatLoop(): Promise<void> {
    const { signal } = this.closeController;
    while (!signal.aborted) {
      try {
        await sleep(HEARTBEAT_INTERVAL_MS, undefined, { signal });
        await this.refreshPeers();
        await Promise.all([...this.pendingJobs.keys()].map((id) => this.syncJob(id)));
      } catch (error) {
        if (!signal.aborted) this.options.log.warnThrottled(`Redis: ${(error as Error).message}`);
      }
    }
  }
}
