import type { Problem } from '../../src/http/responses.ts';
import { connection } from './connection.ts';

/** The data attributes of the server's HTML shell. `root` is the app's path prefix, as behind a proxy. */
export const SHELL = document.body.dataset as {
  root: string;
  screen: 'home' | 'document' | 'api' | 'local';
  access: 'edit' | 'read' | 'static';
  document: string;
};

export const CAN_EDIT = SHELL.access === 'edit';
export const DOCUMENT_API = `/api/documents/${SHELL.document}`;
export const DOCUMENT_IIIF = `/iiif/${SHELL.document}`;

/** A failed request, with the problem's `detail` as its message. `status` is 0 if the server was not reached. */
export class ApiError extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }

  /** Whether the server is unreachable or busy, so that the request can be repeated as it is. */
  get isUnavailable(): boolean {
    return this.status === 0 || this.status === 503;
  }

  /** Whether the same request may succeed later. */
  get isTransient(): boolean {
    return this.status < 400 || this.status >= 500;
  }
}

const GATEWAY_STATUSES = [502, 503, 504];

/** @throws An `ApiError` unless the status is 2xx. */
export async function fetchResponse(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(SHELL.root + path, init).catch(() => undefined);
  const problem: Problem | undefined = response?.ok ? undefined : await response?.json().catch(() => undefined);
  // A gateway error without problem details comes from a proxy.
  if (!response || (GATEWAY_STATUSES.includes(response.status) && !problem?.detail)) throw createOfflineError();
  connection.setOffline(false);
  if (response.ok) return response;
  throw new ApiError(problem?.detail ?? `The server answered ${response.status}. Try again.`, response.status);
}

function createOfflineError(): ApiError {
  connection.setOffline(true);
  return new ApiError('Dubia does not answer. Check that it is still running.', 0);
}

export async function fetchJson<T>(path: string, init?: RequestInit): Promise<T> {
  const response = await fetchResponse(path, init);
  if (response.status === 204) return undefined as T;
  return response.json().catch(() => Promise.reject(createOfflineError()));
}

export const postJson = <T>(path: string, body: object = {}, signal?: AbortSignal): Promise<T> =>
  fetchJson(path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    signal,
  });

export function appendQuery(path: string, query: Record<string, string | number | boolean | undefined>): string {
  const entries = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return entries.length > 0 ? `${path}?${new URLSearchParams(entries)}` : path;
}

/** For a resource that a static site has as one file, which some hosts do not find with a query. */
export const appendServerQuery: typeof appendQuery = (path, query) =>
  SHELL.access === 'static' ? path : appendQuery(path, query);

/** Converts a URL from a response to a path for `fetchJson`. The page may have been opened at another origin. */
export function toApiPath(url: string): string {
  const { pathname, search } = new URL(url);
  return pathname.slice(SHELL.root.length) + search;
}

export const buildAnnotationsPath = (query: Parameters<typeof appendQuery>[1]): string =>
  appendQuery('/api/annotations', { document: SHELL.document, ...query });
