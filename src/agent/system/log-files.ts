/** One log file for the machine and one for each unit, each with one older file beside it. */
import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import type { LogEntry } from "../../base/log.ts";

/** Characters held back before a write, which is also about how far a file can outgrow its limit. */
const mostBuffered = 64 * 2 ** 10;

export class LogFiles {
  readonly #folder: string;
  readonly #fileBytes: number;
  /** By entity. */
  readonly #buffered = new Map<string, string>();

  constructor(folder: string, fileBytes = 10 * 2 ** 20) {
    this.#folder = folder;
    this.#fileBytes = fileBytes;
  }

  write({ time, entity, level, module, message }: LogEntry): void {
    if (this.#buffered.size === 0) setImmediate(() => this.flush());
    const text = `${this.#buffered.get(entity) ?? ""}${new Date(time).toISOString()} ${level} ${module} ${message}\n`;
    this.#buffered.set(entity, text);
    if (text.length > mostBuffered) this.flush();
  }

  flush(): void {
    for (const [entity, text] of this.#buffered) {
      const file = join(this.#folder, `${entity}.log`);
      try {
        const size = statSync(file, { throwIfNoEntry: false })?.size;
        if (size === undefined) mkdirSync(this.#folder, { recursive: true });
        else if (size + text.length > this.#fileBytes) renameSync(file, `${file}.1`);
        appendFileSync(file, text, { mode: 0o640 });
      } catch {
        // A full disk must not stop the hooks that could free it, and the controller still gets these lines.
      }
    }
    this.#buffered.clear();
  }
}
