import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';
import { DEFAULT_READERS } from '../../src/domain/ensemble.ts';
import { DEFAULT_SETTINGS } from '../../src/domain/settings.ts';
import { WorkerPool } from '../../src/workers/worker-pool.ts';
import type { PageRequest } from '../../src/workers/worker-process.ts';
import { paintPage } from '../support/painted-page.ts';

async function buildRequest(runtime: PageRequest['runtime'] = {}): Promise<PageRequest> {
  const { data, info } = await sharp(await paintPage('in principio'))
    .greyscale()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const size = { width: info.width, height: info.height };
  const task = { image: { ...size, pixels: data }, canvas: { id: '1', ...size }, settings: DEFAULT_SETTINGS };
  return { ensemble: { readers: DEFAULT_READERS }, runtime, task };
}

function createPool(): WorkerPool {
  const pool = new WorkerPool(1);
  onTestFinished(() => pool.close());
  return pool;
}

test('aborting stops the running page and the waiting ones, and the next page is read', async () => {
  const pool = createPool();
  const request = await buildRequest();
  const controller = new AbortController();
  const cancelled = Promise.allSettled([0, 1, 2].map(() => pool.readPage(request, 0, controller.signal)));
  const next = pool.readPage(request, 0);
  controller.abort();
  expect((await cancelled).map(({ status }) => status)).toEqual(['rejected', 'rejected', 'rejected']);
  expect((await next).reading.regions[0].lines[0].runs[0]).toBe('in principio');
});

test('a model that failed to load is loaded again for the next page', async () => {
  const pool = createPool();
  // No machine has both, so one of them fails. The device is not part of the key under which a worker caches a model.
  const device = process.platform === 'darwin' ? 'directml' : 'coreml';
  await expect(pool.readPage(await buildRequest({ device }), 0)).rejects.toThrow(device);
  expect((await pool.readPage(await buildRequest(), 0)).reading.regions).toHaveLength(1);
});
