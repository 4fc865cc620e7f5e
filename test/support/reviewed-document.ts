import { join } from 'node:path';
import { expect } from 'vitest';
import { waitUntil } from './cli.ts';
import { writeFiles } from './external-models.ts';
import { createTempDirectory, createTestServer } from './server.ts';

/** A server whose worker has read `images` as one document, with functions to review it. */
export async function readDocument(images: Uint8Array[], label = 'Gospel of John') {
  const server = createTestServer();
  const { services, get, send } = server;
  services.resources.runner.start();
  const files = Object.fromEntries(images.map((image, i) => [`${i + 1}.jpg`, image]));
  const source = writeFiles(join(createTempDirectory(), label), files);
  const [{ key }] = (await services.reading.addSource({ source, allowFiles: true })).documents;
  const api = `/api/documents/${key}`;
  /** Waits until the document is read, and returns the line annotations of a page. */
  const getLines = async (page = 1) => {
    await waitUntil(async () => (await get(api)).status === 'done');
    const { items } = await get(`/iiif/${key}/${page}/annotations.json`);
    return items.filter((item) => item.textGranularity === 'line');
  };
  /** Reviews the first lines of a page: one for each of `texts`. */
  const reviewLines = async (page: number, texts: string[]) => {
    const lines = await getLines(page);
    const changes = texts.flatMap((text, i) => [
      { op: 'correct', annotation: lines[i].id, text },
      { op: 'confirm', annotation: lines[i].id },
    ]);
    expect((await send('POST', `${api}/edits`, { changes })).json).not.toHaveProperty('detail');
  };
  await getLines();
  return { ...server, key, api, source, getLines, reviewLines };
}
