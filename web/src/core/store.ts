/** A value that lives outside the components, which are drawn again when it changes. */
import { useLayoutEffect, useState } from "preact/hooks";

export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(private value: T) {}

  get(): T {
    return this.value;
  }

  set(value: T): void {
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  /** Gives the function that ends the watch. */
  watch(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, redraw] = useState(store.get());
  useLayoutEffect(() => {
    redraw(store.get());
    return store.watch(() => redraw(store.get()));
  }, [store]);
  return store.get();
}

/** A browser may be set to refuse storage, and the page then only forgets more. */
export function stored(storage: () => Storage, key: string) {
  function attempt<T>(action: (storage: Storage) => T): T | null {
    try {
      return action(storage());
    } catch {
      return null;
    }
  }
  return {
    read: () => attempt((s) => s.getItem(key)),
    write: (text: string | null) =>
      attempt((s) => (text === null ? s.removeItem(key) : s.setItem(key, text))),
  };
}
