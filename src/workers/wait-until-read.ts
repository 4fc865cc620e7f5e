import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '../store/database.ts';
import { countPendingPages } from '../store/queue.ts';
import type { QueueRunner } from './queue-runner.ts';

const POLL_INTERVAL_MS = 50;

/**
 * Waits until no page of `documentIds` is queued or being read, by any process. The list may grow until `allAdded`
 * settles. It rejects if `allAdded` rejects or the runner cannot write to the store.
 */
export async function waitUntilRead(
  { store, runner }: { store: Store; runner: QueueRunner },
  documentIds: number[],
  allAdded: Promise<unknown>,
  onPending?: (pageCount: number) => void,
): Promise<void> {
  let isAdding = true;
  let failure: unknown;
  const recordFailure = (error: unknown): void => {
    failure = error;
  };
  allAdded.then(() => (isAdding = false), recordFailure);
  runner.on('storeError', recordFailure);
  try {
    for (; ; await sleep(POLL_INTERVAL_MS)) {
      if (failure) throw failure;
      const pendingCount = countPendingPages(store, documentIds);
      if (pendingCount > 0) onPending?.(pendingCount);
      else if (!isAdding) return;
    }
  } finally {
    runner.off('storeError', recordFailure);
  }
}
