import { CAN_EDIT } from '../api/client.ts';
import { Observable } from '../widgets/observable.ts';

/** A map in `localStorage`, shared by all tabs. Each entry is one item, so that tabs never overwrite other entries. */
export class StoredMap<T> extends Observable {
  /** Set once a write has failed, as when the quota is exceeded. Some entries are then only in memory. */
  hasWriteFailed = false;
  readonly #prefix: string;
  readonly #entries = new Map<string, T>();

  constructor(prefix: string) {
    super();
    this.#prefix = prefix;
    // A read-only page stores nothing, and may be embedded where `localStorage` is blocked.
    if (!CAN_EDIT) return;
    for (const storageKey of Object.keys(localStorage)) this.#load(storageKey);
    addEventListener('storage', ({ key }) => this.#load(key ?? ''));
  }

  get(key: string): T | undefined {
    return this.#entries.get(key);
  }

  listValues(): T[] {
    return [...this.#entries.values()];
  }

  set(key: string, value: T): void {
    this.#entries.set(key, value);
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(value));
    } catch {
      this.hasWriteFailed = true;
    }
    this.notify();
  }

  delete(key: string): void {
    this.#entries.delete(key);
    localStorage.removeItem(this.#prefix + key);
    this.notify();
  }

  #load(storageKey: string): void {
    if (!storageKey.startsWith(this.#prefix)) return;
    const key = storageKey.slice(this.#prefix.length);
    const json = localStorage.getItem(storageKey);
    if (json === null) this.#entries.delete(key);
    else this.#entries.set(key, JSON.parse(json));
    this.notify();
  }
}
