import type { ChildProcess } from 'node:child_process';
import { constants, getPriority, setPriority } from 'node:os';
import PQueue from 'p-queue';
import { Fault, unwrapReply } from '../domain/errors.ts';
import type { FineTuneResult } from '../finetuning/fine-tune.ts';
import { spawnWorker } from './spawn-worker.ts';
import type {
  FineTuneJob,
  PageRequest,
  PageResult,
  PreloadRequest,
  WorkerMessage,
  WorkerReply,
  WorkerRequest,
} from './worker-process.ts';

/** A request fails once this many consecutive worker processes have exited while handling it. */
const MAX_ATTEMPTS = 3;

/** Reads pages, on this machine or on others. */
export interface PageExecutor {
  /** The number of pages that it reads concurrently. */
  readonly size: number;
  preloadModel(request: PreloadRequest): void;
  readPage(request: PageRequest, priority: number, signal?: AbortSignal): Promise<PageResult>;
}

interface RequestOptions {
  signal?: AbortSignal;
  /** Receives the completed fraction, from 0 to 1. */
  onProgress?: (fraction: number) => void;
}

/** Child processes that read pages. ONNX Runtime blocks its thread, and cannot be stopped safely in a worker thread. */
export class WorkerPool implements PageExecutor {
  private readonly queue: PQueue;
  private readonly workers = new Set<ChildProcess>();
  private readonly idleWorkers = new Set<ChildProcess>();
  closed = false;
  /** The scheduling priority of the worker processes that start from now on. */
  priority = constants.priority.PRIORITY_BELOW_NORMAL;
  readonly size: number;

  constructor(size: number) {
    this.size = size;
    this.queue = new PQueue({ concurrency: size });
  }

  /** Starts one more worker, unless the pool is full, so that it loads the model while a page is being fetched. */
  preloadModel(request: PreloadRequest): void {
    if (this.closed || this.workers.size >= this.size) return;
    const worker = this.startWorker();
    worker.send(request);
    this.idleWorkers.add(worker);
  }

  /** When `signal` aborts, a waiting request is dropped, and the worker of a running one is killed. */
  readPage(request: PageRequest, priority: number, signal?: AbortSignal): Promise<PageResult> {
    return this.queue.add(() => this.runRequest(request, { signal }), { priority, signal }) as Promise<PageResult>;
  }

  /** Runs before any waiting page. */
  fineTuneModel(request: FineTuneJob, onProgress?: RequestOptions['onProgress']): Promise<FineTuneResult> {
    const options = { priority: Number.MAX_SAFE_INTEGER };
    return this.queue.add(() => this.runRequest(request, { onProgress }), options) as Promise<FineTuneResult>;
  }

  close(): void {
    this.closed = true;
    for (const worker of this.workers) worker.kill('SIGKILL');
  }

  private async runRequest(request: WorkerRequest, { signal, onProgress }: RequestOptions): Promise<unknown> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS && !this.closed; attempt++) {
      const [worker = this.startWorker()] = this.idleWorkers;
      this.idleWorkers.delete(worker);
      const abort = (): void => this.stopWorker(worker);
      signal?.addEventListener('abort', abort);
      const reply = await sendRequest(worker, request, onProgress);
      signal?.removeEventListener('abort', abort);
      signal?.throwIfAborted();
      if (!reply) continue;
      // Fine-tuning multiplies a worker's memory use, which it never gives back.
      if ('trainingSet' in request) this.stopWorker(worker);
      else this.idleWorkers.add(worker);
      return unwrapReply(reply);
    }
    throw new Fault(
      'input',
      `The worker process exited ${MAX_ATTEMPTS} times on this page, perhaps for lack of memory. ` +
        'Retry with fewer --workers.',
    );
  }

  private startWorker(): ChildProcess {
    const worker = spawnWorker();
    const stop = (): void => this.stopWorker(worker);
    this.workers.add(worker.on('exit', stop).on('error', stop));
    // A user is waiting for the first page. After it, the server's responses take precedence.
    if (this.workers.size > 1) lowerPriority(worker, this.priority);
    else worker.once('message', () => lowerPriority(worker, this.priority));
    return worker;
  }

  private stopWorker(worker: ChildProcess): void {
    this.workers.delete(worker);
    this.idleWorkers.delete(worker);
    worker.kill('SIGKILL');
  }
}

function lowerPriority({ pid }: ChildProcess, priority: number): void {
  try {
    if (pid) setPriority(pid, Math.max(getPriority(), priority));
  } catch {
    // The process has just exited, which `sendRequest` handles.
  }
}

/** Resolves to `undefined` if the worker exits before it replies. */
function sendRequest(
  worker: ChildProcess,
  request: WorkerRequest,
  onProgress: RequestOptions['onProgress'],
): Promise<WorkerReply | undefined> {
  return new Promise((resolve) => {
    const settle = (reply?: WorkerReply): void => {
      worker.off('message', handleMessage).off('exit', handleExit).off('error', handleExit);
      resolve(reply);
    };
    const handleExit = (): void => settle();
    const handleMessage = (message: WorkerMessage): void =>
      'progress' in message ? onProgress?.(message.progress) : settle(message);
    worker.on('message', handleMessage).on('exit', handleExit).on('error', handleExit).send(request);
  });
}
