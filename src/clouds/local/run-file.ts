import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readVersioned, writeDurably } from "../../host/files.ts";

/** A record of running processes. */
export class RunFile<T extends object> {
  readonly #folder: string;
  readonly #path: string;

  constructor(folder: string, name: string) {
    this.#folder = folder;
    this.#path = join(folder, `${name}.json`);
  }

  read(): T | undefined {
    return readVersioned(this.#path, 1) as T | undefined;
  }

  write(value: T): void {
    mkdirSync(this.#folder, { recursive: true });
    writeDurably(this.#path, JSON.stringify({ ...value, version: 1 }));
  }

  delete(): void {
    rmSync(this.#path, { force: true });
  }
}

/** Long-lived scripts run from files, so that a process list shows whose they are. Returns the path. */
export function writeScript(folder: string, name: string, text: string): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}
