/** What the agent has done to the machine for its model's settings, so that it can be changed or taken back. */

import { mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Strings } from "../../../base/records.ts";
import { shellQuote } from "../../../base/text.ts";
import { readIfPresent, readVersioned, writeDurably } from "../../../host/files.ts";
import { agentFolder } from "../layout.ts";

export const forgetFlag = "--forget-settings";

interface Done {
  readonly version: 1;
  /** By path: each of apt's source files as it was found, and as it was left. */
  readonly sources?: Readonly<Record<string, { readonly original: string; readonly written: string }>>;
  /** The `apt-mirror` that the package lists came from. */
  readonly listsFrom?: string;
  /** Whether the machine has had its one refresh and upgrade, or been spared them. */
  readonly updated?: boolean;
  /** The keys of snapd's that may have been set. */
  readonly snapKeys?: readonly string[];
  /** The settings that snapd last took. */
  readonly snap?: Strings | undefined;
}

export class SettingsRecord {
  readonly #root: string;
  readonly #path: string;
  #done: Done;

  constructor(root: string) {
    this.#root = root;
    this.#path = join(agentFolder(root), "settings.json");
    this.#done = readVersioned<Done>(this.#path, 1) ?? { version: 1 };
  }

  get done(): Done {
    return this.#done;
  }

  save(change: Omit<Done, "version">): void {
    this.#done = { ...this.#done, ...change };
    writeDurably(this.#path, JSON.stringify(this.#done));
  }

  /** For whoever removes a host whose agent no longer runs. */
  leaveUndoScript(program: readonly string[]): void {
    const command = [...program, forgetFlag, this.#root].map(shellQuote).join(" ");
    putFile(join(agentFolder(this.#root), "undo-settings"), `exec ${command}\n`);
  }
}

/** Leaves a file alone that is right already. One that was private stays so: it may hold its owner's passwords. */
export function putFile(path: string, text: string): void {
  if (readIfPresent(path) === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeDurably(path, text, statSync(path, { throwIfNoEntry: false })?.mode ?? 0o644);
}
