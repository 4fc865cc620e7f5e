// The keys and messages that a server and its remote workers share in Redis, besides BullMQ's queues.
import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';
import type { EnsembleCalibration, ReaderConfig } from '../../domain/ensemble.ts';
import { Fault, getErrorMessage, type SerializedError } from '../../domain/errors.ts';
import type { Size } from '../../geometry/box.ts';
import { computeModelIdentity, computeSha256 } from '../../models/model-identity.ts';
import type { PageTask } from '../../recognition/page-task.ts';
import { VERSION } from '../../util/assets.ts';
import type { PageResult } from '../worker-process.ts';

export const REDIS_KEY_PREFIX = 'dubia';
export const HEARTBEAT_INTERVAL_MS = 1000;
/** The key of a peer or of an image expires this long after it was last renewed. */
export const KEY_TTL_MS = 15_000;

/** A job's data must be JSON, so its pixels are stored under `getPixelsKey`. */
export interface RemotePageJob extends Omit<PageTask, 'image'> {
  size: Size;
  fit?: EnsembleCalibration;
}

/** `lost` asks the server to send the job again. */
export type JobResult = { result: PageResult } | SerializedError | { lost: true };

export const getPixelsKey = (jobId: string): string => `${REDIS_KEY_PREFIX}:pixels:${jobId}`;

/** One queue for each release and model hash, so that no page reaches a worker that would read it differently. */
export const getQueueName = (readers: ReaderConfig[]): string =>
  computeSha256(`${VERSION} ${computeModelIdentity({ readers }).hash}`).slice(0, 16);

export interface Peer {
  role: 'server' | 'worker';
  version: string;
  /** By queue name, the name of each ensemble that a server requests or a worker has. */
  queues: Record<string, string>;
  /** The number of pages that a worker reads concurrently. */
  slots: number;
}

export class PeerRegistry {
  private readonly id = randomUUID();
  readonly redis: Redis;

  private constructor(redis: Redis) {
    this.redis = redis;
  }

  /** Fails if the first connection fails. After that, it reconnects without limit. */
  static async open(url: string, onError: (error: Error) => void): Promise<PeerRegistry> {
    const redis = new Redis(url, {
      lazyConnect: true,
      maxRetriesPerRequest: null,
      retryStrategy: (attemptCount) => Math.min(100 * attemptCount, 1000),
    });
    let cause: unknown;
    redis.on('error', (error) => (cause ??= error));
    try {
      await redis.connect();
      await redis.ping();
    } catch (error) {
      redis.disconnect();
      // The URL may hold a password, so the message names only its host.
      throw new Fault(
        'system',
        `Redis at ${new URL(url).host} cannot be used (${getErrorMessage(cause ?? error)}). Start it, or check --queue.`,
      );
    }
    return new PeerRegistry(redis.on('error', onError));
  }

  /** Registers this process as alive, and returns all peers that are. */
  async sendHeartbeat(peer: Omit<Peer, 'version'>): Promise<Peer[]> {
    const { redis } = this;
    const setKey = `${REDIS_KEY_PREFIX}:members`;
    await redis.set(this.key, JSON.stringify({ ...peer, version: VERSION }), 'PX', KEY_TTL_MS);
    await redis.sadd(setKey, this.key);
    const keys = [...new Set([this.key, ...(await redis.smembers(setKey))])];
    const values = await redis.mget(keys);
    for (const [index, key] of keys.entries()) if (values[index] === null) await redis.srem(setKey, key);
    return values.flatMap((json) => (json === null ? [] : JSON.parse(json)));
  }

  async close(): Promise<void> {
    if (this.redis.status === 'ready') await this.redis.del(this.key).catch(() => {});
    this.redis.disconnect();
  }

  private get key(): string {
    return `${REDIS_KEY_PREFIX}:member:${this.id}`;
  }
}
