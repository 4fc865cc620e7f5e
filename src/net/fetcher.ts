import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Response } from 'undici';
import { Fault } from '../domain/errors.ts';
import { LIMITS } from '../domain/limits.ts';
import {
  type AddressScope,
  getAllowedScope,
  getHeadersForHost,
  getHostAndPort,
  type HostHeader,
  isHttpUrl,
} from './address-policy.ts';
import { DiskCache } from './disk-cache.ts';
import { DEFAULT_TIMING, HostRateLimiter, type RequestTiming } from './host-rate-limiter.ts';
import { type DnsResolver, getRedirectLocation, HttpClient } from './http-client.ts';
import { createBotChallengeError, createNetworkError, createStatusError, RequestError } from './request-error.ts';
import { RESOURCE_KINDS } from './resource-kinds.ts';
import { isBotChallenge, readBody } from './response-body.ts';
import { computeBackoffMs, parseRetryDelayMs, retryRequest } from './retry.ts';

export interface FetcherOptions {
  cacheDirectory?: string;
  maxCacheBytes?: number;
  /** Hosts, as `name` or `name:port`, that a document may name although they are private. */
  allowHosts?: string[];
  headers?: HostHeader[];
  timing?: Partial<RequestTiming>;
  resolve?: DnsResolver;
}

export interface FetchOptions {
  kind: keyof typeof RESOURCE_KINDS;
  /** The location that the user gave, which determines the hosts that may be private. */
  source: string;
  /** Identifies the page or document that the request belongs to. Bot challenges are counted only if it is set. */
  subject?: string;
  maxAttempts?: number;
  /** Replaces `maxAttempts` when the body is truncated. */
  maxTruncatedAttempts?: number;
  signal?: AbortSignal;
  /** If set, the request waits for the end of a network outage, and this is called when one begins. */
  onOutage?(notice: string): void;
}

export interface FetchedResource {
  /** The URL after redirects. */
  url: string;
  /** A redirect changed the path, not only the scheme or host. */
  isRedirected: boolean;
  bytes: Buffer;
}

/** The outcome of one request: a body, or the location of a redirect. */
interface Hop {
  bytes: Buffer;
  location?: string;
}

/** Fetches the resources that sources name, with rate limiting for each host, retries, size limits and a disk cache. */
export class Fetcher {
  private readonly rateLimiters = new Map<string, HostRateLimiter>();
  private readonly closeController = new AbortController();
  private readonly timing: RequestTiming;
  private readonly client: HttpClient;
  private readonly cache?: DiskCache;
  private readonly options: FetcherOptions;

  constructor(options: FetcherOptions = {}) {
    this.options = options;
    this.timing = { ...DEFAULT_TIMING, ...options.timing };
    const { idleTimeoutMs } = this.timing;
    // An image server may decode a whole master file before it sends the headers.
    this.client = new HttpClient({
      headersTimeoutMs: 2 * idleTimeoutMs,
      bodyTimeoutMs: idleTimeoutMs,
      resolve: options.resolve,
    });
    if (options.cacheDirectory)
      this.cache = new DiskCache(options.cacheDirectory, options.maxCacheBytes ?? LIMITS.imageCacheBytes);
  }

  /** Fetches a resource and passes it to `parse`. It is cached only if `parse` succeeds. Transient errors are retried. */
  async get<T>(href: string, options: FetchOptions, parse: (resource: FetchedResource) => T | Promise<T>): Promise<T> {
    const url = parseHttpUrl(href);
    const cache = RESOURCE_KINDS[options.kind].isCached ? this.cache : undefined;
    // A response that required a token or a trusted source must not be served to a request that has neither.
    const cacheKey = JSON.stringify([
      url.href,
      this.getScope(url, options.source),
      getHeadersForHost(url, this.options.headers),
    ]);
    const cachedBytes = await cache?.read(cacheKey, options.source);
    try {
      if (cachedBytes) return await parse({ url: url.href, isRedirected: false, bytes: cachedBytes });
    } catch {
      // A damaged entry is fetched again.
    }
    return this.runWithRetry(options, async (signal, attempt) => {
      const resource = await this.followRedirects(url, { ...options, signal }, attempt);
      const value = await parse(resource);
      // A redirect may lead to a degraded copy, which must not outlast the access restriction.
      if (!resource.isRedirected) await cache?.write(cacheKey, options.source, resource.bytes);
      return value;
    });
  }

  /** Throws if a document at `source` may not name `href`. It sends no HTTP request. */
  async assertUrlAllowed(href: string, source: string): Promise<void> {
    const url = parseHttpUrl(href);
    await this.client.assertHostAllowed(url, this.getScope(url, source));
  }

  async close(): Promise<void> {
    this.closeController.abort();
    await this.client[Symbol.asyncDispose]();
  }

  private async runWithRetry<T>(
    { signal: callerSignal, maxAttempts, maxTruncatedAttempts }: FetchOptions,
    request: (signal: AbortSignal, attempt: number) => Promise<T>,
  ): Promise<T> {
    const completion = new AbortController();
    const signal = AbortSignal.any([
      completion.signal,
      this.closeController.signal,
      ...(callerSignal ? [callerSignal] : []),
    ]);
    // Every attempt and redirect adds listeners.
    setMaxListeners(0, signal);
    try {
      return await retryRequest((attempt) => request(signal, attempt), {
        // After a 429, the host's rate limiter applies the delay.
        getDelayMs: (attempt, { details }) =>
          details.status === 429 ? 0 : computeBackoffMs(this.timing.initialBackoffMs, attempt),
        getMaxAttempts: ({ details }) => (details.isTruncated ? maxTruncatedAttempts : undefined) ?? maxAttempts,
        signal,
      });
    } finally {
      // Node retains a composite signal that has listeners until it is aborted.
      completion.abort();
    }
  }

  private async followRedirects(initialUrl: URL, options: ActiveOptions, attempt: number): Promise<FetchedResource> {
    const { maxWaitMs } = RESOURCE_KINDS[options.kind];
    let url = initialUrl;
    for (let redirectCount = 0; redirectCount <= LIMITS.redirects; redirectCount++) {
      const rateLimiter = this.getRateLimiter(url);
      const isTlsDowngrade = initialUrl.protocol === 'https:' && url.protocol === 'http:';
      const headers = isTlsDowngrade ? {} : getHeadersForHost(url, this.options.headers);
      const { location, bytes } = await retryDuringOutage(rateLimiter, options, () =>
        rateLimiter.schedule(() => this.fetchHop(url, headers, options, attempt), maxWaitMs, options.signal),
      );
      if (!location) return { url: url.href, isRedirected: url.pathname !== initialUrl.pathname, bytes };
      url = parseHttpUrl(location, url);
    }
    throw new Fault('remote', `${initialUrl} redirects more than ${LIMITS.redirects} times. It may require a login.`);
  }

  /** Updates the rate limiter before it returns, so that the next queued request already obeys a throttle. */
  private async fetchHop(
    url: URL,
    headers: Record<string, string>,
    options: ActiveOptions,
    attempt: number,
  ): Promise<Hop> {
    const { response, bytes } = await this.download(url, headers, options);
    const rateLimiter = this.getRateLimiter(url);
    rateLimiter.recordConnection();
    const location = getRedirectLocation(response);
    if (location) return { location, bytes };
    const { status } = response;
    const delayMs = parseRetryDelayMs(response);
    if (status === 429 || (status === 503 && delayMs)) {
      rateLimiter.recordThrottle(delayMs || computeBackoffMs(this.timing.initialBackoffMs, attempt));
    }
    if (isBotChallenge(status, bytes)) {
      if (options.subject) rateLimiter.recordBotChallenge(options.subject);
      throw createBotChallengeError(url.href, status, RESOURCE_KINDS[options.kind].description);
    }
    if (!response.ok) throw createStatusError(url.href, status);
    rateLimiter.recordSuccess(options.subject);
    return { bytes };
  }

  private async download(
    url: URL,
    headers: Record<string, string>,
    { kind, source, signal }: ActiveOptions,
  ): Promise<{ response: Response; bytes: Buffer }> {
    const { accept, maxBytes } = RESOURCE_KINDS[kind];
    const { responseTimeoutMs } = this.timing;
    const controller = new AbortController();
    const timeoutError = Object.assign(new Error(`the response took over ${responseTimeoutMs} ms`), {
      code: 'RESPONSE_TIMEOUT',
    });
    using _timer = setTimeout(() => controller.abort(timeoutError), responseTimeoutMs);
    signal.addEventListener('abort', () => controller.abort(signal.reason), { once: true });
    try {
      const response = await this.client.send(url, this.getScope(url, source), {
        // Some servers answer 404 to an Accept header that lacks */*.
        headers: { accept: `${accept}, */*;q=0.5`, ...headers },
        signal: controller.signal,
      });
      return { response, bytes: await readBody(response, maxBytes) };
    } catch (error) {
      throw createNetworkError(url, error);
    }
  }

  private getRateLimiter(url: URL): HostRateLimiter {
    return this.rateLimiters.getOrInsertComputed(getHostAndPort(url), () => new HostRateLimiter(url.host, this.timing));
  }

  private getScope(url: URL, source: string): AddressScope {
    return getAllowedScope(url, source, this.options.allowHosts ?? []);
  }
}

/** The options of a running request, whose signal also fires when the fetcher is closed. */
type ActiveOptions = FetchOptions & { signal: AbortSignal };

/** Without this, a few minutes without a network would fail every remaining page of a job. */
async function retryDuringOutage<T>(
  rateLimiter: HostRateLimiter,
  { onOutage, signal }: ActiveOptions,
  request: () => Promise<T>,
): Promise<T> {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      const isUnreachable = error instanceof RequestError && error.details.isUnreachable;
      const delayMs = onOutage && isUnreachable && rateLimiter.recordConnectionFailure(onOutage);
      if (!delayMs) throw error;
      await sleep(delayMs, undefined, { signal });
    }
  }
}

function parseHttpUrl(href: string, base?: URL): URL {
  const url = URL.parse(href, base?.href);
  if (!url || !isHttpUrl(url.href)) throw new Fault('input', `${href} is not a valid http or https URL.`);
  if (url.username || url.password) {
    throw new Fault(
      'input',
      `The URL for ${url.host} contains a password. Pass an Authorization header with --header.`,
    );
  }
  return url;
}
