import * as fc from 'fast-check';
import { Headers } from 'undici';
import { expect, it } from 'vitest';
import { parseRetryDelayMs } from '../../src/net/retry.ts';

const NOW_MS = Date.UTC(2020, 0, 1);
const parseDelay = (headers: Record<string, string>, status = 429) =>
  parseRetryDelayMs({ status, headers: new Headers(headers) }, NOW_MS);

it('parses every syntax for the same delay', async () => {
  await fc.assert(
    fc.property(fc.nat(1e6), (seconds) => {
      const variants: Record<string, string>[] = [
        { 'retry-after': String(seconds) },
        { 'retry-after': new Date(NOW_MS + 1000 * seconds).toUTCString() },
        { ratelimit: `"resolvers";r=0;t=${seconds}` },
        { ratelimit: `"day";r=900;t=9999999, "minute";r=0;t=${seconds}` },
        { ratelimit: `limit=100, remaining=0, reset=${seconds}` },
        { 'ratelimit-reset': String(seconds) },
      ];
      for (const headers of variants) expect(parseDelay(headers)).toBe(1000 * seconds);
    }),
  );
});

it('ignores an invalid delay, and RateLimit on a response that is not throttled', () => {
  expect(parseDelay({ 'retry-after': 'soon' })).toBeUndefined();
  expect(parseDelay({ 'retry-after': new Date(0).toUTCString() })).toBe(0);
  expect(parseDelay({ ratelimit: '"api";r=0;t=55' }, 500)).toBeUndefined();
});
