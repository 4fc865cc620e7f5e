// The cache of GET responses. A query's key is its path.
import { QueryClient, type UseQueryResult, useInfiniteQuery, useMutation, useQuery } from '@tanstack/preact-query';
import { useMemo } from 'preact/hooks';
import { type ApiError, fetchJson, toApiPath } from './client.ts';
import type { PagedResponse } from './types.ts';

const POLL_INTERVAL_MS = 700;
/** The first polls are more frequent, so that a document's first page appears soon after it is read. */
const FAST_POLL_INTERVAL_MS = 100;
const FAST_POLL_COUNT = 30;
const ERROR_POLL_INTERVAL_MS = 3500;

// The server is often on loopback, so `navigator.onLine` says nothing about it.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: 'always', retry: false, refetchOnWindowFocus: false, gcTime: 30_000 },
    mutations: { networkMode: 'always' },
  },
});

/** Refetches the queries in use, and marks the others as stale. A response that is in flight is discarded. */
export async function invalidateQueries(): Promise<void> {
  await queryClient.cancelQueries();
  await queryClient.invalidateQueries();
}

interface QueryOptions<T> {
  enabled?: boolean;
  /** The query is polled while this holds for its data. */
  shouldPoll?(data: T): boolean;
}

/** Fetches `path`, unless it is undefined, and again after a transient error. The last data stays meanwhile. */
export function useApiQuery<T>(
  path: string | undefined,
  { enabled = true, shouldPoll }: QueryOptions<T> = {},
): UseQueryResult<T, ApiError> {
  return useQuery<T, ApiError>({
    queryKey: [path],
    queryFn: () => fetchJson<T>(path as string),
    enabled: enabled && path !== undefined,
    refetchInterval: ({ state: { data, error, dataUpdateCount } }) => {
      if (error) return error.isTransient && ERROR_POLL_INTERVAL_MS;
      if (data === undefined || !shouldPoll?.(data)) return false;
      return dataUpdateCount < FAST_POLL_COUNT ? FAST_POLL_INTERVAL_MS : POLL_INTERVAL_MS;
    },
  });
}

export interface PagedList<T> {
  /** Undefined while the first page loads. */
  items?: T[];
  total?: number;
  error?: string;
  /** Undefined at the end of the list. */
  fetchNextPage?(): void;
}

/** Fetches a list that the server returns in pages. */
export function usePagedQuery<T>(path: string | undefined): PagedList<T> {
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: [path, 'pages'],
    queryFn: ({ pageParam }) => fetchJson<PagedResponse<T>>(pageParam),
    initialPageParam: path as string,
    getNextPageParam: ({ next }) => next && toApiPath(next),
    enabled: path !== undefined,
  });
  return {
    items: useMemo(() => data?.pages.flatMap((page) => page.items), [data]),
    total: data?.pages[0].total,
    error: error?.message,
    fetchNextPage: hasNextPage ? () => void fetchNextPage() : undefined,
  };
}

interface Action {
  isPending: boolean;
  error?: string;
  runAction(action: () => Promise<unknown>): void;
}

/** Runs requests that change the server's state, and then invalidates the queries. */
export function useAction(): Action {
  const { mutate, isPending, error } = useMutation({
    mutationFn: (action: () => Promise<unknown>) => action(),
    onSettled: () => void invalidateQueries(),
  });
  return { runAction: mutate, isPending, error: error?.message };
}
