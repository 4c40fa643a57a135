/** Tells when something in a set of folders may have changed. */
import { type FSWatcher, statSync, watch } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

/** An editor's save is several steps, and "save all" is several saves. */
const quietMs = 40;
const mostWaits = 10;
const pollMs = 1000;

/** Each folder is watched by itself: Node's recursive watch would also enter those that are ignored, such as .tox. */
export class FolderWatcher {
  /** By inode, so that a folder that is deleted and made again is watched afresh. */
  readonly #watchers = new Map<string, FSWatcher>();
  #changed = false;
  #isBlind = false;
  #wake = (): void => {};

  watch(folders: readonly string[]): void {
    const wanted = new Set<string>();
    const notice = (): void => {
      this.#changed = true;
      this.#wake();
    };
    this.#isBlind = false;
    for (const folder of folders) {
      try {
        const { ino, birthtimeMs } = statSync(folder);
        const key = `${ino} ${birthtimeMs} ${folder}`;
        wanted.add(key);
        if (this.#watchers.has(key)) continue;
        this.#watchers.set(key, watch(folder, notice).on("error", notice));
        // It may have changed since it was read.
        this.#changed = true;
      } catch {
        // It has just gone, or the system allows no more watches.
        this.#isBlind = true;
      }
    }
    for (const [key, watcher] of this.#watchers) {
      if (wanted.has(key)) continue;
      watcher.close();
      this.#watchers.delete(key);
    }
  }

  /** Resolves once a change is over. With `poll`, or if a folder cannot be watched, also after a second. */
  async next(poll: boolean): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#wake = resolve;
      if (this.#changed) resolve();
      else if (poll || this.#isBlind) timer = setTimeout(resolve, pollMs);
    });
    clearTimeout(timer);
    for (let waits = 0; this.#changed && waits < mostWaits; waits++) {
      this.#changed = false;
      await pause(quietMs);
    }
  }

  close(): void {
    this.watch([]);
  }
}
