/** What a daemon needs of its uploads and its logs, whichever engine keeps them. */
import type { Forwarded, StoredEntry } from "../../base/log.ts";
import type { StoredFiles } from "../api/backend.ts";
import type { LogBook } from "../log-port.ts";
import type { ResourceLibrary } from "../ports.ts";

export interface Uploads extends StoredFiles, ResourceLibrary {
  /** The model has taken the file up, and now decides how long it stays. */
  used(sha256: string): void;
  /** Deletes the files that are neither in use nor reserved. */
  sweep(inUse: ReadonlySet<string>): void | Promise<void>;
}

export interface KeptLogs extends LogBook {
  /** Why entries are being lost, if they are. */
  readonly failure: string | undefined;
  /** Applies the bounds. Appending does so as it goes; a quiet log needs this call to age. */
  trim(): void;
  forgetMachine(model: string, machine: string): void;
  /** Resolves at the model's next entry, or when the signal fires. */
  grown(model: string | null, signal: AbortSignal): Promise<void>;
  pageAfter(model: string, after: number): StoredEntry[] | Promise<StoredEntry[]>;
  forwarded(model: string): Forwarded | Promise<Forwarded>;
  advance(model: string, to: Forwarded): void | Promise<void>;
  unforwardedSince(model: string): number | undefined;
}
