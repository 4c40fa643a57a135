import { useLayoutEffect, useState } from "preact/hooks";

/** A value outside the tree of components, which they can follow. */
export class Store<T> {
  readonly #listeners = new Set<(value: T) => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    this.#value = value;
    for (const listener of [...this.#listeners]) listener(value);
  }

  listen(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setValue] = useState(store.value);
  useLayoutEffect(() => store.listen(setValue), [store]);
  return store.value;
}

type Key = "session" | "logout" | "theme";

/** The browser's storage, which a user's settings can forbid. The page then forgets at each load. */
export const remembered = {
  get(key: Key): string | undefined {
    try {
      return localStorage.getItem(`grigri-1-${key}`) ?? undefined;
    } catch {
      return undefined;
    }
  },
  set(key: Key, value: string | undefined): void {
    try {
      if (value === undefined) localStorage.removeItem(`grigri-1-${key}`);
      else localStorage.setItem(`grigri-1-${key}`, value);
    } catch {
      // As above.
    }
  },
};
