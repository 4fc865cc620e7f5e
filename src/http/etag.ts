import { createHash } from 'node:crypto';
import type { Context } from 'hono';
import { etag, RETAINED_304_HEADERS } from 'hono/etag';

/** Answers `If-None-Match` with 304, keeping the headers that cross-origin and Annotation Protocol clients need. */
export const etagMiddleware = etag({
  retainedHeaders: [
    ...RETAINED_304_HEADERS,
    'access-control-allow-origin',
    'access-control-expose-headers',
    'link',
    'allow',
  ],
});

export interface SerializedBody {
  bytes: Buffer<ArrayBuffer>;
  contentType: string;
  etag: string;
}

/** Routes set the ETag themselves, because hono's middleware would copy the whole response to hash it. */
export const computeEtag = (bytes: Uint8Array): string => `"${createHash('sha1').update(bytes).digest('base64url')}"`;

export function serializeWithEtag(text: string, contentType: string): SerializedBody {
  const bytes = Buffer.from(text);
  return { bytes, contentType, etag: computeEtag(bytes) };
}

export const sendSerializedBody = (c: Context, { bytes, contentType, etag }: SerializedBody): Response =>
  c.body(bytes, 200, { 'content-type': contentType, 'cache-control': 'no-cache', etag });

/** `profile` is the URL of the document's JSON-LD context. */
export const sendLinkedData = (c: Context, body: object, profile: string): Response =>
  sendSerializedBody(c, serializeWithEtag(JSON.stringify(body), `application/ld+json;profile="${profile}"`));
