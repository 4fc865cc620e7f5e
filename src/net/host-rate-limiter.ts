import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { Fault } from '../domain/errors.ts';

const MAX_CONCURRENT_REQUESTS = 2;
const MAX_CONSECUTIVE_CHALLENGES = 3;
/** The request interval and the polling interval during an outage are at most this multiple of the initial backoff. */
const MAX_INTERVAL_FACTOR = 15;
/** Each successful request multiplies the interval between requests by this factor. */
const RECOVERY_FACTOR = 0.85;

export interface RequestTiming {
  /** The delay after the first failure. It doubles with each further one. */
  initialBackoffMs: number;
  /** The maximum interval between two chunks of a response body. */
  idleTimeoutMs: number;
  /** The maximum duration of one response. */
  responseTimeoutMs: number;
  /** How long no request is sent to a host after repeated bot challenges. */
  botChallengeCooldownMs: number;
  /** How long a job waits for a host that has responded before and is now unreachable. */
  maxOutageMs: number;
}

export const DEFAULT_TIMING: RequestTiming = {
  initialBackoffMs: 1_000,
  idleTimeoutMs: 30_000,
  responseTimeoutMs: 600_000,
  botChallengeCooldownMs: 600_000,
  maxOutageMs: 3_600_000,
};

/** The request queue of one host. It slows down when the host throttles it, and recovers gradually. */
export class HostRateLimiter {
  private readonly queue = new PQueue({ concurrency: MAX_CONCURRENT_REQUESTS });
  private readonly challengedSubjects = new Set<string>();
  private nextRequestAtMs = 0;
  private blockedUntilMs = 0;
  private requestIntervalMs = 0;
  private hasResponded = false;
  private outageStartMs?: number;
  private readonly host: string;
  private readonly timing: RequestTiming;

  constructor(host: string, timing: RequestTiming) {
    this.host = host;
    this.timing = timing;
  }

  /** Queues a request. Rejects immediately if the host has asked for a pause longer than `maxWaitMs`. */
  async schedule<T>(request: () => Promise<T>, maxWaitMs: number, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    this.assertAvailable(maxWaitMs);
    const result = this.queue.add(async () => {
      for (this.assertAvailable(maxWaitMs); this.nextRequestAtMs > Date.now(); this.assertAvailable(maxWaitMs)) {
        await sleep(Math.max(0, this.nextRequestAtMs - Date.now()), undefined, { signal });
      }
      signal.throwIfAborted();
      this.nextRequestAtMs = Date.now() + this.requestIntervalMs;
      return request();
    });
    // Otherwise an abort would be noticed only when the request reaches the head of the queue.
    await Promise.race([result, once(signal, 'abort')]);
    signal.throwIfAborted();
    return result;
  }

  /** Pauses the queue for `delayMs`, and doubles the interval between requests. */
  recordThrottle(delayMs: number): void {
    const { initialBackoffMs } = this.timing;
    this.nextRequestAtMs = Math.max(this.nextRequestAtMs, Date.now() + delayMs);
    // A short delay implies a short rate limit window, for which a longer interval would gain nothing.
    const maxIntervalMs = Math.min(delayMs / 2, MAX_INTERVAL_FACTOR * initialBackoffMs);
    const doubledIntervalMs = Math.max(2 * this.requestIntervalMs, initialBackoffMs / 4);
    this.requestIntervalMs = Math.max(this.requestIntervalMs, Math.min(doubledIntervalMs, maxIntervalMs));
    this.queue.concurrency = 1;
  }

  recordSuccess(subject?: string): void {
    if (subject) this.challengedSubjects.clear();
    const isNegligible = this.requestIntervalMs < this.timing.initialBackoffMs / 20;
    this.requestIntervalMs = isNegligible ? 0 : Math.floor(RECOVERY_FACTOR * this.requestIntervalMs);
    if (this.requestIntervalMs === 0) this.queue.concurrency = MAX_CONCURRENT_REQUESTS;
  }

  recordConnection(): void {
    this.hasResponded = true;
    this.outageStartMs = undefined;
  }

  /** Returns the delay in milliseconds before the next attempt, or undefined if the request should fail. */
  recordConnectionFailure(onOutage: (notice: string) => void): number | undefined {
    if (!this.hasResponded) return undefined;
    const { initialBackoffMs, maxOutageMs } = this.timing;
    if (!this.outageStartMs) {
      onOutage(`${this.host} cannot be reached. Its pages wait for up to ${formatMinutes(maxOutageMs)}.`);
    }
    this.outageStartMs ??= Date.now();
    const outageMs = Date.now() - this.outageStartMs;
    if (outageMs >= maxOutageMs) return undefined;
    return Math.min(initialBackoffMs + outageMs, MAX_INTERVAL_FACTOR * initialBackoffMs);
  }

  /** Challenges are counted by subject, so that several requests for one restricted page do not block the host. */
  recordBotChallenge(subject: string): void {
    if (this.challengedSubjects.add(subject).size < MAX_CONSECUTIVE_CHALLENGES) return;
    this.challengedSubjects.clear();
    this.blockedUntilMs = Date.now() + this.timing.botChallengeCooldownMs;
  }

  private assertAvailable(maxWaitMs: number): void {
    const nowMs = Date.now();
    if (this.blockedUntilMs > nowMs) {
      throw new Fault(
        'remote',
        `${this.host} answered with a bot check or a login page ${MAX_CONSECUTIVE_CHALLENGES} times in a row, so Dubia ` +
          `has suspended its requests. Ask the library for access, or retry in ${formatMinutes(this.blockedUntilMs - nowMs)}.`,
      );
    }
    const waitMs = this.nextRequestAtMs - nowMs;
    if (waitMs > maxWaitMs) {
      throw new Fault('remote', `${this.host} limits the request rate. Retry in ${formatMinutes(waitMs)}.`);
    }
  }
}

const formatMinutes = (durationMs: number): string => `${Math.ceil(durationMs / 60_000)} min`;
