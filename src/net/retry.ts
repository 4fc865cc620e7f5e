import { setTimeout as sleep } from 'node:timers/promises';
import type { Response } from 'undici';
import { RequestError } from './request-error.ts';

const DEFAULT_MAX_ATTEMPTS = 4;
/** A 429 says nothing about the request itself, so it is retried more often. */
const MAX_THROTTLED_ATTEMPTS = 9;
const MAX_DELAY_MS = 600_000;

interface RetryPolicy {
  /** Returns the delay after a failed attempt, which is counted from 1. */
  getDelayMs(attempt: number, error: RequestError): number;
  /** Overrides the number of attempts for an error other than a 429. */
  getMaxAttempts?(error: RequestError): number | undefined;
  signal?: AbortSignal;
}

/** Repeats `request` while it throws a transient `RequestError`. */
export async function retryRequest<T>(
  request: (attempt: number) => Promise<T>,
  { getDelayMs, getMaxAttempts, signal }: RetryPolicy,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request(attempt);
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof RequestError && error.details.isTransient)) throw error;
      const maxAttempts =
        error.details.status === 429 ? MAX_THROTTLED_ATTEMPTS : (getMaxAttempts?.(error) ?? DEFAULT_MAX_ATTEMPTS);
      const delayMs = getDelayMs(attempt, error);
      if (attempt >= maxAttempts || delayMs > MAX_DELAY_MS) throw error;
      await sleep(delayMs, undefined, { signal });
    }
  }
}

/** Doubles with each attempt, up to `maxFactor` times the initial delay. */
export const computeBackoffMs = (initialMs: number, attempt: number, maxFactor = 60): number =>
  initialMs * Math.min(2 ** (attempt - 1), maxFactor);

/**
 * Returns the delay that a response requests: by Retry-After (seconds or a date) or, for a 429, by the IETF draft's
 * `RateLimit: "policy";r=0;t=55`, which Hugging Face sends, or by its predecessor RateLimit-Reset.
 */
export function parseRetryDelayMs(
  { status, headers }: Pick<Response, 'status' | 'headers'>,
  nowMs = Date.now(),
): number | undefined {
  const value = headers.get('retry-after') ?? (status === 429 ? parseRateLimitReset(headers) : undefined);
  if (!value) return undefined;
  const delayMs = /^[\d.]+$/.test(value) ? 1000 * Number(value) : Date.parse(value) - nowMs;
  return Number.isNaN(delayMs) ? undefined : Math.max(0, delayMs);
}

/** Returns the seconds until every exhausted policy is reset. */
function parseRateLimitReset(headers: Response['headers']): string | undefined {
  const exhausted = (headers.get('ratelimit') ?? '').split(',').filter((policy) => !/;\s*r=[1-9]/.test(policy));
  const seconds = exhausted.flatMap((policy) => /\b(?:t|reset)=(\d+)/.exec(policy)?.[1] ?? []).map(Number);
  return seconds.length > 0 ? String(Math.max(...seconds)) : (headers.get('ratelimit-reset') ?? undefined);
}
