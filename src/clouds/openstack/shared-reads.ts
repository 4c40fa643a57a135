/** Callers that ask while a read is under way share the next one, so none is given what was read before it asked. */
export class SharedReads {
  readonly #underWay = new Map<string, Promise<unknown>>();
  readonly #next = new Map<string, Promise<unknown>>();

  /** Reads with one `key` must be alike. */
  run<T>(key: string, read: () => Promise<T>): Promise<T> {
    const start = (): Promise<T> => {
      this.#next.delete(key);
      const started = read().finally(() => this.#underWay.delete(key));
      this.#underWay.set(key, started);
      return started;
    };
    const next = this.#next.get(key) ?? this.#underWay.get(key)?.then(start, start);
    if (!next) return start();
    this.#next.set(key, next);
    return next as Promise<T>;
  }
}
