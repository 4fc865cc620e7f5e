// A client that stays connected but stops reading would otherwise keep its whole image in memory.
import type { Context } from 'hono';
import { LRUCache } from 'lru-cache';
import { computeEtag } from './etag.ts';

const CHUNK_BYTES = 2 ** 18;
const MAX_UNSENT_BYTES = 256 * 2 ** 20;
const STALL_TIMEOUT_MS = 120_000;

/** The bodies that are being sent. Above the limit, those whose clients have stalled the longest are dropped. */
const unsentBodies = new LRUCache<object, Uint8Array>({
  maxSize: MAX_UNSENT_BYTES,
  sizeCalculation: (bytes) => Math.min(bytes.length, MAX_UNSENT_BYTES),
  ttl: STALL_TIMEOUT_MS,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

/** Sends a large image as a stream, which fails if the client stalls. */
export function sendImage(c: Context, bytes: Uint8Array, headers: Record<string, string>): Response {
  const allHeaders = { ...headers, etag: computeEtag(bytes), 'content-length': String(bytes.length) };
  if (bytes.length <= CHUNK_BYTES) return c.body(bytes as Uint8Array<ArrayBuffer>, 200, allHeaders);
  const key = {};
  unsentBodies.set(key, bytes);
  return c.body(streamBody(key), 200, allHeaders);
}

/** A separate function, so that the stream's closure cannot retain the bytes. */
function streamBody(key: object): ReadableStream<Uint8Array> {
  let offset = 0;
  return new ReadableStream({
    pull(controller) {
      const bytes = unsentBodies.get(key);
      if (!bytes) return controller.error(new Error(`The client stopped reading the image after ${offset} bytes.`));
      // A copy, because a view would keep the whole buffer alive.
      controller.enqueue(new Uint8Array(bytes.subarray(offset, offset + CHUNK_BYTES)));
      offset += CHUNK_BYTES;
      if (offset < bytes.length) return;
      unsentBodies.delete(key);
      controller.close();
    },
    cancel: () => void unsentBodies.delete(key),
  });
}
