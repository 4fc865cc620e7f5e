// A persistent queue that sends operations in order, and retries while the server is unreachable.
import { generateKey } from '../../src/util/keys.ts';
import { ApiError, SHELL } from '../api/client.ts';
import type { Batch, Operation, QueuedOperation } from './operation.ts';
import { StoredMap } from './stored-map.ts';

const RETRY_INTERVAL_MS = 2000;
export const AUTHOR_KEY = 'dubia-author';
export const getAuthor = (): string | undefined => localStorage.getItem(AUTHOR_KEY)?.trim() || undefined;

interface Handlers {
  send(operation: QueuedOperation): Promise<Batch>;
  onSaved(operation: QueuedOperation, batch: Batch): void;
}

export class Outbox extends StoredMap<QueuedOperation> {
  readonly #handlers: Handlers;
  #isFlushing = false;

  constructor(handlers: Handlers) {
    super(`dubia-outbox:${SHELL.document}:`);
    this.#handlers = handlers;
    // This also sends what an earlier visit, or a tab that has since closed, left in the queue.
    setInterval(() => this.flush(), RETRY_INTERVAL_MS);
  }

  listOperations(): QueuedOperation[] {
    return this.listValues().sort((a, b) => a.sequence - b.sequence);
  }

  listPending(): QueuedOperation[] {
    return this.listOperations().filter(({ failure }) => !failure);
  }

  enqueue(operation: Operation): QueuedOperation {
    const sequence = Math.max(Date.now(), (this.listOperations().at(-1)?.sequence ?? 0) + 1);
    const queued = { ...operation, key: generateKey(), sequence, author: getAuthor() };
    this.set(queued.key, queued);
    void this.flush();
    return queued;
  }

  async flush(): Promise<void> {
    if (this.#isFlushing) return;
    this.#isFlushing = true;
    for (let operation = this.listPending().at(0); operation; operation = this.listPending().at(0)) {
      try {
        const batch = await this.#handlers.send(operation);
        this.#handlers.onSaved(operation, batch);
        this.delete(operation.key);
      } catch (error) {
        if (error instanceof ApiError && error.isUnavailable) break;
        const failure = { message: (error as Error).message, status: error instanceof ApiError ? error.status : 0 };
        // Another tab may have saved or discarded it meanwhile.
        if (this.get(operation.key)) this.set(operation.key, { ...operation, failure });
      }
    }
    this.#isFlushing = false;
  }
}
