// Bounds the memory and CPU time of image requests, which anyone who knows a document's id may send.
import { LRUCache } from 'lru-cache';
import PQueue from 'p-queue';
import { Fault } from '../../domain/errors.ts';
import { LIMITS } from '../../domain/limits.ts';
import type { Raster } from '../../image/raster.ts';

const MAX_CACHE_BYTES = 200 * 2 ** 20;
const CACHE_TTL_MS = 120_000;
/** A job that decodes or encodes more pixels than this runs one at a time. */
const LARGE_JOB_PIXELS = 8_000_000;

export interface RenderJob {
  /** Identifies the decoded page. A viewer requests dozens of tiles of one page at once. */
  rasterKey: string;
  rasterPixels: number;
  outputPixels: number;
  /** Remote pages have their own queues, so that local files do not wait for a slow server. */
  isRemote: boolean;
  loadRaster(signal: AbortSignal): Promise<Raster>;
  encode(raster: Raster): Promise<Buffer>;
  /** Fires when the client has disconnected. */
  signal?: AbortSignal;
}

/** The requests for one raster share its loading, which is aborted when the last of them has gone. */
interface SharedLoad {
  controller: AbortController;
  requestCount: number;
  raster?: Promise<Raster>;
}

export class RenderQueue {
  private readonly rasters = new LRUCache<string, Raster>({
    maxSize: MAX_CACHE_BYTES,
    sizeCalculation: (raster) => raster.pixels.length,
    ttl: CACHE_TTL_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
  private readonly loads = new Map<string, SharedLoad>();
  private readonly queues = new Map<string, PQueue>();
  private pendingCount = 0;

  /** A queued job holds no pixels, and is discarded if its signal fires. */
  async render(job: RenderJob): Promise<Buffer> {
    job.signal?.throwIfAborted();
    if (this.pendingCount >= LIMITS.pendingImageRequests) {
      throw new Fault(
        'busy',
        `The limit of ${LIMITS.pendingImageRequests} pending image requests is reached. Retry later.`,
      );
    }
    using subscription = this.subscribeToLoad(job);
    // p-queue frees a slot as soon as the signal fires, so it must not see an abort once the job is running.
    const queueController = new AbortController();
    const leaveQueue = (): void => queueController.abort(job.signal?.reason);
    job.signal?.addEventListener('abort', leaveQueue, { once: true });
    const runJob = async (): Promise<Buffer> => {
      job.signal?.removeEventListener('abort', leaveQueue);
      const raster = await this.getRaster(job, subscription.load);
      job.signal?.throwIfAborted();
      return job.encode(raster);
    };
    this.pendingCount++;
    try {
      return await this.selectQueue(job).add(runJob, { signal: queueController.signal });
    } finally {
      this.pendingCount--;
    }
  }

  private selectQueue({ rasterKey, rasterPixels, outputPixels, isRemote }: RenderJob): PQueue {
    const isCached = this.rasters.has(rasterKey);
    const isLarge = Math.max(outputPixels, isCached ? 0 : rasterPixels) > LARGE_JOB_PIXELS;
    const origin = isCached && !isLarge ? 'cache' : isRemote ? 'remote' : 'file';
    return this.queues.getOrInsertComputed(`${origin} ${isLarge}`, () => new PQueue({ concurrency: isLarge ? 1 : 2 }));
  }

  private async getRaster({ rasterKey, loadRaster }: RenderJob, load: SharedLoad): Promise<Raster> {
    const cached = this.rasters.get(rasterKey);
    if (cached) return cached;
    load.raster ??= loadRaster(load.controller.signal);
    // A failed load stays with the waiting requests, so that each tile does not repeat it.
    const raster = await load.raster;
    this.rasters.set(rasterKey, raster);
    load.raster = undefined;
    return raster;
  }

  private subscribeToLoad({ rasterKey, signal }: RenderJob): Disposable & { load: SharedLoad } {
    const load = this.loads.getOrInsertComputed(rasterKey, () => ({
      controller: new AbortController(),
      requestCount: 0,
    }));
    load.requestCount++;
    const cleanup = new DisposableStack();
    const unsubscribe = (): void => cleanup.dispose();
    signal?.addEventListener('abort', unsubscribe, { once: true });
    cleanup.defer(() => {
      signal?.removeEventListener('abort', unsubscribe);
      if (--load.requestCount > 0) return;
      this.loads.delete(rasterKey);
      load.controller.abort();
    });
    return { load, [Symbol.dispose]: unsubscribe };
  }
}
