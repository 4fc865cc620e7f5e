// Requests to servers that the operator configured: a model hub or a chat endpoint. No document can name these.
import type { Response } from 'undici';
import { HttpClient, type HttpRequest } from './http-client.ts';
import { createNetworkError, type RequestError } from './request-error.ts';
import { computeBackoffMs, parseRetryDelayMs, retryRequest } from './retry.ts';

/** Limits the backoff, so that a server which becomes available is noticed soon. */
const MAX_BACKOFF_FACTOR = 8;

export interface TrustedFetchOptions {
  /** The maximum wait for the response headers, and between two chunks of the body. */
  idleTimeoutMs: number;
  initialBackoffMs: number;
  getMaxAttempts?(error: RequestError): number | undefined;
}

/**
 * Sends the request that `buildRequest` returns and passes the response to `readResponse`. Both are repeated after a
 * transient error, with the delay that the server requests or else with exponential backoff. Redirects are not followed.
 */
export function fetchWithRetry<T>(
  url: URL,
  buildRequest: () => HttpRequest,
  { idleTimeoutMs, initialBackoffMs, getMaxAttempts }: TrustedFetchOptions,
  readResponse: (response: Response) => Promise<T>,
): Promise<T> {
  let requestedDelayMs: number | undefined;
  const sendRequest = async (): Promise<T> => {
    await using client = new HttpClient({ headersTimeoutMs: idleTimeoutMs, bodyTimeoutMs: idleTimeoutMs });
    requestedDelayMs = undefined;
    try {
      const response = await client.send(url, 'private', buildRequest());
      requestedDelayMs = parseRetryDelayMs(response);
      return await readResponse(response);
    } catch (error) {
      throw createNetworkError(url, error);
    }
  };
  return retryRequest(sendRequest, {
    getDelayMs: (attempt) => requestedDelayMs ?? computeBackoffMs(initialBackoffMs, attempt, MAX_BACKOFF_FACTOR),
    getMaxAttempts,
  });
}
