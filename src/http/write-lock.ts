import type { MiddlewareHandler } from 'hono';
import type { Services } from '../services/index.ts';
import { SAFE_METHODS } from './auth.ts';

/** How long a write may block the event loop if another process takes the lock just after this middleware. */
const MAX_BLOCKING_MS = 1000;

/**
 * SQLite's own wait for the write lock is synchronous, and would stall every other request. This makes a request that
 * may write wait asynchronously until no other process holds the lock.
 */
export function createWriteLockMiddleware({ writeLock }: Services): MiddlewareHandler {
  writeLock.setMaxBlockingTime(MAX_BLOCKING_MS);
  return async (c, next) => {
    const needsNoLock = SAFE_METHODS.includes(c.req.method) || /^\/api\/(uploads|session)\b/.test(c.req.path);
    if (!needsNoLock) await writeLock.waitUntilFree();
    await next();
  };
}
