/** One log file for the machine and one for each unit, each with one older file beside it. */

import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { LogEntry } from "../../base/log.ts";
import type { SpoolFile } from "../log-spool.ts";
import { orElse } from "./or-else.ts";

/** Characters held back before a write, which is also about how far a file can outgrow its limit. */
const mostBuffered = 64 * 2 ** 10;

/** Units come and go, so those that have been silent longest lose their files. */
const mostUnits = 100;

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
        if (size === undefined) this.#prepareForNew();
        else if (size + text.length > this.#fileBytes) renameSync(file, `${file}.1`);
        appendFileSync(file, text, { mode: 0o640 });
      } catch {
        // A full disk must not stop the hooks that could free it, and the controller still gets these lines.
      }
    }
    this.#buffered.clear();
  }

  #prepareForNew(): void {
    mkdirSync(this.#folder, { recursive: true });
    const newestFirst = readdirSync(this.#folder)
      .filter((name) => /^unit-.+-\d+\.log$/.test(name))
      .map((name) => ({ path: join(this.#folder, name), time: statSync(join(this.#folder, name)).mtimeMs }))
      .sort((a, b) => b.time - a.time);
    for (const { path } of newestFirst.slice(mostUnits - 1))
      for (const file of [path, `${path}.1`]) rmSync(file, { force: true });
  }
}

export function spoolFile(path: string): SpoolFile {
  // The break comes first, so that a line which was cut short does not spoil the next.
  const textOf = (lines: readonly string[]): string => lines.map((line) => `\n${line}`).join("");
  // With a full disk, the batches are still sent from memory.
  return {
    read: () => orElse([], () => readFileSync(path, "utf8").split("\n").filter(Boolean)),
    append: (line) => orElse(undefined, () => appendFileSync(path, textOf([line]), { mode: 0o600 })),
    replace: (lines) =>
      orElse(undefined, () => {
        writeFileSync(`${path}.new`, textOf(lines), { mode: 0o600 });
        renameSync(`${path}.new`, path);
      }),
  };
}
