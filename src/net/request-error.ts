import { STATUS_CODES } from 'node:http';
import { Fault, type FaultKind, getErrorMessage } from '../domain/errors.ts';

interface RequestErrorDetails {
  status?: number;
  /** The same request may succeed later. */
  isTransient?: boolean;
  isBotChallenge?: boolean;
  /** No connection was made, so the error is not specific to the URL. */
  isUnreachable?: boolean;
  /** The body began to arrive, but is incomplete. */
  isTruncated?: boolean;
}

/** A failed request. `details` tells the caller whether to retry it, request something else, or give up. */
export class RequestError extends Fault {
  readonly details: RequestErrorDetails;

  constructor(kind: FaultKind, message: string, details: RequestErrorDetails = {}) {
    super(kind, message);
    this.details = details;
  }
}

/** Cloudflare uses the statuses from 520 for an unavailable origin server. */
export const isTransientStatus = (status: number): boolean =>
  [408, 425, 429, 500, 502, 503, 504].includes(status) || status >= 520;

export function createStatusError(url: string, status: number): RequestError {
  const summary = `${url} answered ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  if (status === 401 || status === 403) {
    const message = `Access is restricted: ${summary}. If the library gave you a token, pass it with --header.`;
    return new RequestError('forbidden', message, { status });
  }
  const isTransient = isTransientStatus(status);
  const advice = isTransient ? 'Retry later.' : 'Check the URL.';
  return new RequestError('remote', `${summary}. ${advice}`, { status, isTransient });
}

export function createBotChallengeError(url: string, status: number, expectedContent: string): RequestError {
  const received = status === 202 ? 'an empty response' : 'an HTML page';
  const cause = status === 403 ? 'Access is restricted, or blocked by a bot check' : 'It may be a bot check or a login';
  const message = `${url} returned ${received} (${status}) instead of ${expectedContent}. ${cause}: ask the library for access.`;
  return new RequestError(status === 403 ? 'forbidden' : 'remote', message, { status, isBotChallenge: true });
}

const UNREACHABLE_CODES =
  /^(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|E(NET|HOST)(UNREACH|DOWN)|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/;

/** `fetch` reports every failure as "fetch failed", or as "terminated" during the body, with the reason in `cause`. */
export function createNetworkError(url: URL, error: unknown): Fault {
  let cause = error;
  while (cause instanceof Error && !(cause instanceof Fault) && cause.cause) cause = cause.cause;
  if (cause instanceof Fault) return cause;
  const { code = '' } = cause as NodeJS.ErrnoException;
  const reason = getErrorMessage(cause).trim() || code;
  if (/CERT|SSL|TLS|SIGNATURE/.test(code)) {
    const advice = 'Tell the library, or name a certificate that you trust in NODE_EXTRA_CA_CERTS.';
    return new Fault('remote', `The TLS connection to ${url.host} cannot be trusted (${reason}). ${advice}`);
  }
  const isUnreachable = UNREACHABLE_CODES.test(code);
  if (code === 'ENOTFOUND') {
    const message = `The host ${url.hostname} was not found. Check the URL and your connection.`;
    return new RequestError('remote', message, { isUnreachable });
  }
  const outcome = /TIME/.test(code) ? 'timed out' : 'failed';
  return new RequestError('remote', `The request for ${url} ${outcome} (${reason}). Retry later.`, {
    isTransient: true,
    isUnreachable,
    isTruncated: getErrorMessage(error) === 'terminated',
  });
}
