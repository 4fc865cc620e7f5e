import { useLayoutEffect, useState } from 'preact/hooks';

/** State outside the component tree. Components render again when it calls `notify`. */
export class Observable {
  version = 0;
  readonly #listeners = new Set<() => void>();

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  protected notify(): void {
    this.version++;
    for (const listener of this.#listeners) listener();
  }
}

export function useObservable<T extends Observable>(observable: T): T {
  const [, setVersion] = useState(observable.version);
  useLayoutEffect(() => observable.subscribe(() => setVersion(observable.version)), [observable]);
  return observable;
}
