import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { downloadHubFile, findHubFiles } from '../../src/models/hub-client.ts';
import { createDirectoryWithFiles, startMockIiifServer } from '../iiif/support.ts';
import { respondWith } from '../support/mock-iiif-server.ts';

const WEIGHTS = 'the weights of a model';
const HUB = { repository: 'owner/model', revision: 'main', folder: '', sha256: {} };

afterEach(() => vi.unstubAllEnvs());

/** The hub redirects to storage on another origin, without X-Linked-Size. */
async function startHub() {
  const hub = await startMockIiifServer();
  const storage = await startMockIiifServer();
  const location = storage.addFile('/blob', WEIGHTS, { 'content-length': String(WEIGHTS.length) });
  const headers = { location, 'content-length': '5', 'x-linked-etag': `"${hash('sha256', WEIGHTS)}"` };
  hub.injectFault('/limited/', respondWith(429, '', { ratelimit: '"resolvers";r=0;t=3600' }));
  hub.injectFault('/resolve/', respondWith(302, 'Found', headers));
  vi.stubEnv('HF_ENDPOINT', hub.getUrl(''));
  vi.stubEnv('HF_TOKEN', 'secret');
  return { hub, storage };
}

it('takes the size from the file, not from its redirect, and sends the token to the hub only', async () => {
  const { hub, storage } = await startHub();
  const [file] = await findHubFiles(HUB, ['model.onnx']);
  expect(file.size).toBe(WEIGHTS.length);
  const path = join(await createDirectoryWithFiles(), 'model.onnx');
  await downloadHubFile(file, path, () => {});
  expect(readFileSync(path, 'utf8')).toBe(WEIGHTS);
  expect(hub.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer secret', 'Bearer secret']);
  expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

it('does not retry before the time that RateLimit gives', async () => {
  const { hub } = await startHub();
  await expect(findHubFiles({ ...HUB, repository: 'limited/model' }, ['model.onnx'])).rejects.toThrow(/429/);
  expect(hub.requests).toHaveLength(1);
});
