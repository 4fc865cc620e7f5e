import { EventEmitter } from 'node:events';
import { constants } from 'node:os';
import { join } from 'node:path';
import { Fault, getErrorMessage } from '../domain/errors.ts';
import type { PageReading } from '../domain/reading.ts';
import { translateStorageError } from '../domain/storage-errors.ts';
import type { RuntimeOptions } from '../models/load-ensemble.ts';
import type { Fetcher } from '../net/fetcher.ts';
import { type Store, tryWriteTransaction, writeWhenUnlocked } from '../store/database.ts';
import { ProcessLock } from '../store/process-lock.ts';
import { type Claim, claimNextPage, failClaim, isClaimHeld, listClaimOwners, releaseClaims } from '../store/queue.ts';
import { type StageSeconds, Stopwatch } from '../util/stopwatch.ts';
import { type PageJob, type PageJobResult, runPageJob } from './page-job.ts';
import { type PageExecutor, WorkerPool } from './worker-pool.ts';

/** How often the queue is checked for changes by other processes. */
const POLL_INTERVAL_MS = 250;
/** How long the runner pauses after a storage error or a system suspend. */
const PAUSE_MS = 10_000;
/** A longer gap between two polls means that the system was suspended. */
const SUSPEND_THRESHOLD_MS = 60_000;
/** The maximum time that other pages wait for the first, which shares the cores with a browser that is starting. */
const FIRST_PAGE_EXCLUSIVE_MS = 2000;

export interface QueueRunnerOptions {
  store: Store;
  fetcher: Fetcher;
  dataDirectory: string;
  workerCount: number;
  runtime: RuntimeOptions;
  /** A directory for debug reports, which show each page's detector maps and line images. */
  debugReportDirectory?: string;
  /** Stores and publishes a page that has been read. It is called inside a write transaction. */
  storePage(claim: Claim, page: PageJobResult): void;
}

export interface RunnerStartOptions {
  /** Restricts the runner to these documents. The caller may append to the list. */
  documentIds?: number[];
  /** A user is waiting for the first page and for the server's responses. */
  isInteractive?: boolean;
}

interface RunnerEvents {
  /** A page has been stored, or has failed. */
  page: [claim: Claim, outcome: { error?: string; seconds: StageSeconds }];
  /** The store cannot be written. The runner pauses and then retries. */
  storeError: [error: unknown];
  /** An image server is unreachable, and its pages wait. */
  outage: [notice: string];
}

/** Claims pages from the queue, and fetches, reads and stores them. Several processes may share one queue. */
export class QueueRunner extends EventEmitter<RunnerEvents> {
  readonly pool: WorkerPool;
  /** Reads the queued pages. `readImmediately` always uses `pool`. */
  executor: PageExecutor;
  private readonly processLock: ProcessLock;
  private readonly activeClaims = new Map<Claim, AbortController>();
  private readonly options: QueueRunnerOptions;
  private startOptions: RunnerStartOptions = {};
  private pollTimer?: NodeJS.Timeout;
  private pausedUntil = 0;
  private lastPollTime = 0;
  private wasIdle = true;
  private firstPageExclusiveUntil = 0;

  constructor(options: QueueRunnerOptions) {
    super();
    this.options = options;
    this.processLock = new ProcessLock(join(options.dataDirectory, 'owners'));
    this.pool = new WorkerPool(options.workerCount);
    this.executor = this.pool;
  }

  /** Reads whatever is queued, now or later. */
  start(startOptions: RunnerStartOptions = {}): void {
    this.startOptions = startOptions;
    if (startOptions.isInteractive) this.pool.priority = constants.priority.PRIORITY_LOW;
    this.lastPollTime = Date.now();
    clearInterval(this.pollTimer);
    this.pollTimer = setInterval(() => this.pollQueue(), POLL_INTERVAL_MS);
    this.pollQueue();
  }

  /** Claims pages now. With `checkClaims`, it first releases dead owners' claims and aborts its own cancelled ones. */
  pollQueue(checkClaims = true): void {
    if (!this.pollTimer) return;
    // After a suspend, connections are dead and the network may not be up yet. Pages must not fail for that.
    if (Date.now() - this.lastPollTime > SUSPEND_THRESHOLD_MS) this.pause();
    this.lastPollTime = Date.now();
    if (Date.now() < this.pausedUntil) return;
    try {
      if (this.pausedUntil > 0 && !this.tryReleaseClaims(this.processLock.id)) return;
      this.pausedUntil = 0;
      if (checkClaims) this.checkClaims();
      for (let claim = this.claimPage(); claim; claim = this.claimPage()) void this.processClaim(claim);
    } catch (error) {
      this.handleStoreError(error);
    }
  }

  /** Reads a page before any queued page, and stores nothing. */
  async readImmediately(job: Omit<PageJob, 'priority'>): Promise<PageReading> {
    const context = { ...this.options, executor: this.pool };
    return (await runPageJob({ ...job, priority: Number.MAX_SAFE_INTEGER }, context)).reading;
  }

  /** Stops at once. Claimed pages return to the queue. */
  close(): void {
    clearInterval(this.pollTimer);
    this.pollTimer = undefined;
    this.abortActiveClaims();
    this.pool.close();
    try {
      if (this.activeClaims.size > 0) this.tryReleaseClaims(this.processLock.id);
    } catch {
      // The next runner releases them, because the process lock is gone.
    }
    this.processLock.close();
  }

  /** Returns false if another process holds the write lock. */
  private tryReleaseClaims(owner: string): boolean {
    const { store } = this.options;
    return tryWriteTransaction(store, () => releaseClaims(store, owner)) !== undefined;
  }

  private checkClaims(): void {
    const { store } = this.options;
    for (const owner of listClaimOwners(store)) if (this.processLock.isDead(owner)) this.tryReleaseClaims(owner);
    for (const [claim, controller] of this.activeClaims) if (!isClaimHeld(store, claim)) controller.abort();
  }

  /**
   * Claims more pages than there are workers, so that fetching overlaps reading. One document gets at most half of the
   * claims, so that a stalled image server does not block other documents.
   */
  private claimPage(): Claim | undefined {
    if (Date.now() < this.firstPageExclusiveUntil) return undefined;
    const maxClaimsPerDocument = this.executor.size + 2 + Math.floor(this.executor.size / 4);
    if (this.activeClaims.size >= 2 * maxClaimsPerDocument) return undefined;
    const except = [...Map.groupBy(this.activeClaims.keys(), (claim) => claim.document)]
      .filter(([, claims]) => claims.length >= maxClaimsPerDocument)
      .map(([documentId]) => documentId);
    const { documentIds, isInteractive } = this.startOptions;
    const claim = claimNextPage(this.options.store, this.processLock.id, { only: documentIds, except });
    if (claim && isInteractive && this.wasIdle) this.firstPageExclusiveUntil = Date.now() + FIRST_PAGE_EXCLUSIVE_MS;
    this.wasIdle = !claim && this.activeClaims.size === 0;
    return claim;
  }

  private async processClaim(claim: Claim): Promise<void> {
    const controller = new AbortController();
    const stopwatch = new Stopwatch();
    this.activeClaims.set(claim, controller);
    try {
      const error = await this.readAndStorePage(claim, stopwatch, controller.signal);
      this.emit('page', claim, { error, seconds: stopwatch.seconds });
    } catch (error) {
      if (!controller.signal.aborted) this.handleStoreError(error);
    }
    this.activeClaims.delete(claim);
    this.firstPageExclusiveUntil = 0;
    // Deferred, because a page can fail before `pollQueue` has finished claiming.
    setImmediate(() => this.pollQueue(false));
  }

  /** Resolves to the reason if the page failed. Rejects on an abort or a system error, which the page did not cause. */
  private async readAndStorePage(claim: Claim, stopwatch: Stopwatch, signal: AbortSignal): Promise<string | undefined> {
    const { store, debugReportDirectory, storePage } = this.options;
    const lockOptions = { signal, timeoutMs: Infinity };
    try {
      const page = await runPageJob(claim, {
        ...this.options,
        executor: this.executor,
        signal,
        stopwatch,
        onOutage: (notice) => void this.emit('outage', notice),
        debugReportPath: debugReportDirectory && join(debugReportDirectory, claim.key, `${claim.number}.html`),
      });
      await writeWhenUnlocked(store, () => storePage(claim, page), lockOptions);
      stopwatch.lap('storing');
      return undefined;
    } catch (error) {
      if (error instanceof Fault && error.kind === 'system') throw error;
      const reason = error instanceof Fault ? error.message : `Reading failed (${getErrorMessage(error)}).`;
      await writeWhenUnlocked(store, () => failClaim(store, claim, reason), lockOptions);
      return reason;
    }
  }

  private handleStoreError(error: unknown): void {
    this.pause();
    this.emit('storeError', translateStorageError(error, this.options.store.$client.name));
  }

  /** The claimed pages return to the queue when the pause ends. */
  private pause(): void {
    this.pausedUntil = Date.now() + PAUSE_MS;
    this.abortActiveClaims();
  }

  private abortActiveClaims(): void {
    for (const controller of this.activeClaims.values()) controller.abort();
  }
}
