import { STATUS_CODES } from 'node:http';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { Fault, type FaultKind } from '../domain/errors.ts';

const STATUSES: Record<FaultKind, ContentfulStatusCode> = {
  usage: 400,
  forbidden: 403,
  missing: 404,
  conflict: 409,
  gone: 410,
  stale: 412,
  limit: 413,
  input: 422,
  unsupported: 501,
  remote: 502,
  busy: 503,
  system: 507,
};

/** An RFC 9457 problem. */
export function sendProblem(c: Context, status: ContentfulStatusCode, detail: string): Response {
  return c.json({ type: 'about:blank', title: STATUS_CODES[status], status, detail }, status, {
    'content-type': 'application/problem+json',
  });
}

/** The one place where errors become responses. What was not expected is logged, and the caller learns nothing of it. */
export function handleError(error: Error, c: Context, log: (error: Error) => void): Response {
  if (error instanceof Fault) return sendProblem(c, STATUSES[error.kind], error.message);
  if (error instanceof HTTPException) {
    const advice = error.status === 415 ? ' Send JSON, with the header "Content-Type: application/json".' : '';
    return sendProblem(c, error.status as ContentfulStatusCode, `${error.message}.${advice}`);
  }
  log(error);
  return sendProblem(c, 500, "Dubia failed on this request. The server's log has the cause.");
}
