import { setImmediate } from 'node:timers/promises';
import { Hono } from 'hono';
import { expect, it, vi } from 'vitest';
import { LIMITS } from '../../../src/domain/limits.ts';
import { sendImage } from '../../../src/http/image-response.ts';
import { type RenderJob, RenderQueue } from '../../../src/iiif/image-server/render-queue.ts';
import { createWhiteRaster, type Raster } from '../../../src/image/raster.ts';

const RASTER = createWhiteRaster({ width: 1, height: 1 }, 3);

/** A queue of large pages, whose loading finishes only when the test calls `finishLoads`. */
function createBlockedQueue() {
  const queue = new RenderQueue();
  const { promise, resolve } = Promise.withResolvers<Raster>();
  const loadRaster = vi.fn((_signal: AbortSignal) => promise);
  const encode = vi.fn(async () => Buffer.from('image'));
  const sendRequest = (rasterKey: string, overrides: Partial<RenderJob> = {}) => {
    const controller = new AbortController();
    const job = { rasterKey, rasterPixels: 5e7, outputPixels: 5e7, isRemote: false, loadRaster, encode, ...overrides };
    const outcome = queue
      .render({ ...job, signal: controller.signal })
      .then(String, (error) => error.kind ?? error.name);
    return { controller, outcome };
  };
  return { sendRequest, loadRaster, encode, finishLoads: () => resolve(RASTER) };
}

it('does no further work for sixty abandoned requests', async () => {
  const { sendRequest, loadRaster, encode, finishLoads } = createBlockedQueue();
  const abandoned = Array.from({ length: 60 }, (_, page) => sendRequest(`page ${page}`));
  for (const { controller } of abandoned) controller.abort();
  const waiting = sendRequest('another page');
  await setImmediate();
  // The first load cannot be interrupted, and must keep its slot until it ends.
  expect(loadRaster.mock.calls.map(([signal]) => signal.aborted)).toEqual([true]);
  finishLoads();
  expect(await waiting.outcome).toBe('image');
  expect(new Set(await Promise.all(abandoned.map(({ outcome }) => outcome)))).toEqual(new Set(['AbortError']));
  expect([loadRaster.mock.calls.length, encode.mock.calls.length]).toEqual([2, 1]);
});

it('continues a shared load while any of its requests remains', async () => {
  const { sendRequest, loadRaster, finishLoads } = createBlockedQueue();
  const first = sendRequest('page');
  const second = sendRequest('page');
  first.controller.abort();
  expect(loadRaster.mock.calls[0][0].aborted).toBe(false);
  finishLoads();
  expect(await second.outcome).toBe('image');
  expect(loadRaster).toHaveBeenCalledOnce();
});

it('serves a local page while a remote one is stalled', async () => {
  const { sendRequest } = createBlockedQueue();
  sendRequest('remote page', { isRemote: true });
  expect(await sendRequest('local page', { loadRaster: async () => RASTER }).outcome).toBe('image');
});

it('rejects requests above the limit, and accepts them again afterwards', async () => {
  const { sendRequest, finishLoads } = createBlockedQueue();
  const pending = Array.from({ length: LIMITS.pendingImageRequests }, () => sendRequest('page').outcome);
  expect(await sendRequest('page').outcome).toBe('busy');
  finishLoads();
  await Promise.all(pending);
  expect(await sendRequest('page').outcome).toBe('image');
});

it('drops the oldest unread responses when they exceed the memory limit', async () => {
  const bytes = Buffer.alloc(2 ** 23, 7);
  const app = new Hono().get('/', (c) => sendImage(c, bytes, {}));
  const responses: Response[] = [];
  for (let count = 0; count < 34; count++) responses.push(await app.request('/'));
  await expect(responses[0].bytes()).rejects.toThrow(/stopped reading/);
  expect(bytes.equals(await responses[33].bytes())).toBe(true);
});
