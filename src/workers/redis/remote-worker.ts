// The `dubia worker` command: it takes jobs from Redis, and has its child processes read them.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Worker } from 'bullmq';
import { getEnsembleName, type ReaderConfig } from '../../domain/ensemble.ts';
import { Fault, serializeError } from '../../domain/errors.ts';
import type { RuntimeOptions } from '../../models/load-ensemble.ts';
import { VERSION } from '../../util/assets.ts';
import type { Logger } from '../../util/logger.ts';
import { WorkerPool } from '../worker-pool.ts';
import {
  getPixelsKey,
  getQueueName,
  HEARTBEAT_INTERVAL_MS,
  type JobResult,
  type Peer,
  PeerRegistry,
  REDIS_KEY_PREFIX,
  type RemotePageJob,
} from './peer-registry.ts';

/** This process only waits for its children, so it renews its locks on time, and they can be short. */
const LOCK_OPTIONS = { lockDuration: 8000, stalledInterval: 4000, maxStalledCount: 3 };
/** Removes results that no server collected. `age` is in seconds. */
const RESULT_RETENTION = { age: 3600 };
/** How long the running jobs may take after `signal` aborts. */
const SHUTDOWN_TIMEOUT_MS = 20_000;

export interface RemoteWorkerOptions {
  url: string;
  readers: ReaderConfig[];
  runtime: RuntimeOptions;
  workers: number;
  log: Logger;
  signal: AbortSignal;
}

/** Resolves after `signal` aborts. Rejects with a `conflict` Fault if no server uses this release and these weights. */
export async function runRemoteWorker({
  url,
  readers,
  runtime,
  workers,
  log,
  signal,
}: RemoteWorkerOptions): Promise<void> {
  const queueName = getQueueName(readers);
  const registry = await PeerRegistry.open(url, (error) => log.warnThrottled(`Redis: ${error.message}`));
  const pool = new WorkerPool(workers);
  const sendHeartbeat = async (): Promise<void> => {
    if (getQueueName(readers) !== queueName)
      throw new Fault('conflict', `The files of ${getEnsembleName(readers)} have changed. Start this worker again.`);
    assertServerUsesQueue(
      await registry.sendHeartbeat({
        role: 'worker',
        queues: { [queueName]: getEnsembleName(readers) },
        slots: workers,
      }),
      queueName,
      readers,
    );
  };
  const processJob = async ({ id = '', data: { size, fit, ...task } }: Job<RemotePageJob>): Promise<JobResult> => {
    const pixels = await registry.redis.getBuffer(getPixelsKey(id));
    if (!pixels) return { lost: true };
    const request = { ensemble: { readers, fit }, runtime, task: { ...task, image: { ...size, pixels } } };
    const outcome = await pool.readPage(request, 0).then((result) => ({ result }), serializeError);
    log.debug({ job: id, failed: 'error' in outcome }, 'A page is read.');
    return getQueueName(readers) === queueName && !pool.closed ? outcome : { lost: true };
  };
  let worker: Worker<RemotePageJob, JobResult> | undefined;
  try {
    await sendHeartbeat();
    for (let i = 0; i < workers; i++) pool.preloadModel({ ensemble: { readers }, runtime });
    // One extra job, so that the next page has been downloaded when a core becomes free.
    const options = {
      ...LOCK_OPTIONS,
      concurrency: workers + 1,
      removeOnComplete: RESULT_RETENTION,
      removeOnFail: RESULT_RETENTION,
      runRetryDelay: 1000,
    };
    worker = new Worker(queueName, processJob, { ...options, connection: registry.redis, prefix: REDIS_KEY_PREFIX }).on(
      'error',
      () => {},
    );
    log.info(
      { readers: getEnsembleName(readers), queue: queueName },
      `Ready to read ${workers} pages at once with ${getEnsembleName(readers)}.`,
    );
    const stopped = once(signal, 'abort');
    while (!signal.aborted)
      await Promise.race([
        sleep(HEARTBEAT_INTERVAL_MS).then(() => (signal.aborted ? undefined : sendHeartbeat())),
        stopped,
      ]);
  } finally {
    await Promise.race([
      worker?.close(registry.redis.status !== 'ready'),
      sleep(SHUTDOWN_TIMEOUT_MS, undefined, { ref: false }),
    ]);
    pool.close();
    await registry.close();
  }
}

function assertServerUsesQueue(peers: Peer[], queueName: string, readers: ReaderConfig[]): void {
  const servers = peers.filter((peer) => peer.role === 'server');
  if (servers.length === 0 || servers.some(({ queues }) => queueName in queues)) return;
  const [{ version, queues }] = servers;
  const [[serverQueueName, serverModel]] = Object.entries(queues);
  const expected = `${serverModel} (${serverQueueName}) on Dubia ${version}`;
  const actual = `${getEnsembleName(readers)} (${queueName}) on Dubia ${VERSION}`;
  throw new Fault(
    'conflict',
    `This worker is refused: the server reads with ${expected}, and this is ${actual}. Use the same version and --model files.`,
  );
}
