// Reads and classifies the body of a response.
import type { Response } from 'undici';
import { Fault } from '../domain/errors.ts';
import { detectContentType } from '../util/content-type.ts';

/** Only the beginning of an error or redirect body is read. */
const MAX_ERROR_BODY_BYTES = 2 ** 16;

/** `maxBytes` applies after decompression. */
export async function readBody(response: Response, maxBytes: number): Promise<Buffer> {
  const createSizeError = (): Fault =>
    new Fault('limit', `${response.url} is larger than the limit of ${maxBytes / 2 ** 20} MB. Use a smaller one.`);
  if (response.ok && Number(response.headers.get('content-length')) > maxBytes) throw createSizeError();
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    byteCount += chunk.length;
    if (!response.ok && byteCount > MAX_ERROR_BODY_BYTES) break;
    if (byteCount > maxBytes) throw createSizeError();
  }
  return Buffer.concat(chunks);
}

/** Bot checks and login pages are HTML. AWS WAF answers other clients with an empty 202. */
export function isBotChallenge(status: number, body: Buffer): boolean {
  const contentType = detectContentType(body);
  return contentType === 'HTML' ? [200, 202, 403].includes(status) : contentType === 'nothing' && status === 202;
}
