import { type Store, setBusyTimeout, writeWhenUnlocked } from '../store/database.ts';

/** Lets a server wait for the database's write lock, which other processes share, without blocking its event loop. */
export class WriteLockService {
  readonly #store: Store;

  constructor({ store }: { store: Store }) {
    this.#store = store;
  }

  /** After this long, a synchronous write that waits for the lock fails with a `busy` Fault. */
  setMaxBlockingTime(milliseconds: number): void {
    setBusyTimeout(this.#store, milliseconds);
  }

  /** @throws A `busy` Fault if another process holds the lock for 30 seconds. */
  waitUntilFree(): Promise<void> {
    return writeWhenUnlocked(this.#store, () => {});
  }
}
