// Downloads a model's files from Hugging Face, or from the hub at HF_ENDPOINT.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'undici';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import { getRedirectLocation, type HttpRequest } from '../net/http-client.ts';
import { isTransientStatus, RequestError } from '../net/request-error.ts';
import { fetchWithRetry } from '../net/trusted-fetch.ts';
import type { Hub } from './descriptor.ts';

const TIMEOUTS = { idleTimeoutMs: 60_000, initialBackoffMs: 500 };
const GIT_SHA1_LENGTH = 40;

/** A file at one commit. */
export interface HubFile {
  name: string;
  url: URL;
  size: number;
  /** SHA-256 for a file in large file storage, and git's SHA-1 for any other. */
  hash: string;
}

/** Returns those of `names` that exist in the repository, all at the same commit. */
export async function findHubFiles({ repository, revision, folder, sha256 }: Hub, names: string[]): Promise<HubFile[]> {
  const endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const files: HubFile[] = [];
  let commit = revision;
  for (const name of names) {
    const buildUrl = (): URL =>
      new URL(`${endpoint}/${repository}/resolve/${encodeURIComponent(commit)}/${encodeURI(posix.join(folder, name))}`);
    const metadata = await fetchFileMetadata(buildUrl());
    if (!metadata) continue;
    commit = metadata.commit ?? commit;
    const hash = sha256[name] ?? metadata.hash;
    if (!hash || !metadata.size) {
      throw new Fault('remote', `The model hub gives no hash or size for ${buildUrl()}. Check HF_ENDPOINT.`);
    }
    files.push({ name, url: buildUrl(), size: Number(metadata.size), hash });
  }
  return files;
}

/** Returns undefined for a 404. The hub describes a large file in the X-Linked headers of its redirect to storage. */
async function fetchFileMetadata(url: URL): Promise<{ commit?: string; hash?: string; size?: string } | undefined> {
  const responses: Response[] = [];
  const findHeader = (name: string): string | undefined =>
    responses.map(({ headers }) => headers.get(name)).find(Boolean) ?? undefined;
  await requestWithRedirects(
    url,
    () => ({ method: 'HEAD' }),
    async (response) => {
      if (response.status >= 400 && response.status !== 404) throwStatusError(response);
      responses.push(response);
      return !findHeader('x-linked-size');
    },
  );
  const { status, headers } = responses[responses.length - 1];
  if (status === 404) return undefined;
  // The Content-Length and ETag of a redirect describe its own body, not the file.
  const getFileHeader = (name: string): string | undefined => (status === 200 && headers.get(name)) || undefined;
  return {
    commit: findHeader('x-repo-commit'),
    hash: /[0-9a-f]{40,64}/.exec(findHeader('x-linked-etag') ?? getFileHeader('etag') ?? '')?.[0],
    size: findHeader('x-linked-size') ?? getFileHeader('content-length'),
  };
}

/** Resumes a partial download. The file is moved to `path` only after its hash has been verified. */
export async function downloadHubFile(file: HubFile, path: string, onProgress: (bytes: number) => void): Promise<void> {
  if (file.size > LIMITS.modelBytes) {
    throw new Fault(
      'limit',
      `${file.url} has ${file.size} bytes, and the limit for a model's file is ${LIMITS.modelBytes}.`,
    );
  }
  if (existsSync(path) && (await computeHubFileHash(path, file)) === file.hash) return;
  const partialPath = `${path}.${file.hash.replace(/\W/g, '').slice(0, 12)}.part`;
  const getPartialSize = (): number => statSync(partialPath, { throwIfNoEntry: false })?.size ?? 0;
  const saveResponse = async (response: Response): Promise<boolean> => {
    if (getRedirectLocation(response)) return true;
    if (!response.ok || !response.body) throwStatusError(response);
    const isResumed = response.status === 206;
    let byteCount = isResumed ? getPartialSize() : 0;
    async function* countBytes(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
      for await (const chunk of chunks) {
        yield chunk;
        byteCount += chunk.length;
        onProgress(byteCount);
        if (byteCount > file.size) return;
      }
    }
    await pipeline(response.body, countBytes, createWriteStream(partialPath, { flags: isResumed ? 'a' : 'w' }));
    return false;
  };
  if (getPartialSize() < file.size) {
    await requestWithRedirects(file.url, () => ({ headers: { range: `bytes=${getPartialSize()}-` } }), saveResponse);
  }
  const actualHash = existsSync(partialPath) ? await computeHubFileHash(partialPath, file) : 'an empty file';
  if (actualHash === file.hash) return renameSync(partialPath, path);
  rmSync(partialPath, { force: true });
  throw new Fault(
    'remote',
    `${file.url} failed verification: expected the hash ${file.hash}, but found ${actualHash}. Try again.`,
  );
}

/** Passes each response to `handleResponse`, and follows a redirect if that returns true. */
async function requestWithRedirects(
  initialUrl: URL,
  buildRequest: () => HttpRequest,
  handleResponse: (response: Response) => Promise<boolean>,
): Promise<void> {
  let url = initialUrl;
  const buildHubRequest = (): HttpRequest => {
    const request = buildRequest();
    const token = url.origin === initialUrl.origin && process.env.HF_TOKEN;
    // Sizes and ranges must refer to the uncompressed file.
    const headers = {
      ...request.headers,
      'accept-encoding': 'identity',
      ...(token && { authorization: `Bearer ${token}` }),
    };
    return { ...request, headers };
  };
  for (let redirectCount = 0; redirectCount <= LIMITS.redirects; redirectCount++) {
    const location = await fetchWithRetry(url, buildHubRequest, TIMEOUTS, async (response) =>
      (await handleResponse(response)) ? getRedirectLocation(response) : undefined,
    );
    if (!location) return;
    url = new URL(location, url);
  }
  throw new Fault('remote', `${initialUrl} redirects more than ${LIMITS.redirects} times. Check HF_ENDPOINT.`);
}

function throwStatusError({ url, status }: Response): never {
  const isTransient = isTransientStatus(status);
  const advice = isTransient ? 'Retry later' : "Check the model's name, or set HF_TOKEN if it is private";
  throw new RequestError('remote', `The model hub answered ${status} for ${url}. ${advice}.`, { status, isTransient });
}

async function computeHubFileHash(path: string, file: HubFile): Promise<string> {
  const hash =
    file.hash.length === GIT_SHA1_LENGTH ? createHash('sha1').update(`blob ${file.size}\0`) : createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}
