/** What each kind of storage must do, and what it is given to do it with. */
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../../base/errors.ts";
import type { Note } from "../../ports.ts";
import type { StoragePlaces } from "./places.ts";
import type { StorageRecord } from "./records.ts";

/** One step on one storage instance. */
export interface Job {
  readonly places: StoragePlaces;
  readonly record: StorageRecord;
  /** Saves the change, after which `record` shows it. */
  update(change: Partial<StorageRecord>): void;
  readonly note: Note;
}

export interface Attaching extends Job {
  /** It should hold data, so that finding none is a fault and no reason to start afresh. */
  readonly expectsData: boolean;
  /** When to stop waiting for a disk, by `performance.now()`. */
  readonly deadline: number;
  readonly signal?: AbortSignal | undefined;
}

/** Each step starts from whatever a crash left. */
export interface Medium {
  /** Resolves to its location. Starts no program if it is usable already. */
  attach(job: Attaching): Promise<string>;
  detach(job: Job, lazily: boolean): Promise<void>;
  /** Present if its data lives on the machine. */
  erase?(job: Job): Promise<void>;
}

const lookEveryMs = 100;

/** `data-0` for `data/0`. */
export function fileNameOf({ storage }: StorageRecord): string {
  return storage.id.replace("/", "-");
}

/** Its message completes "cannot attach storage data/0: ". */
export function refusal(message: string, hint?: string): GrigriError {
  return new GrigriError("storage-failed", message, { hint });
}

/** Resolves to the first thing that `look` finds, or to undefined at the deadline. */
export async function poll<T>(
  look: () => T | undefined,
  { deadline, signal }: Pick<Attaching, "deadline" | "signal">,
): Promise<T | undefined> {
  for (;;) {
    const found = look();
    if (found !== undefined || performance.now() >= deadline) return found;
    await pause(lookEveryMs, undefined, { signal });
  }
}

/** Like `poll`, but tells the user what it waits for, unless that is there at once. */
export function waitFor<T>(job: Attaching, subject: string, look: () => T | undefined): Promise<T | undefined> {
  const found = look();
  if (found !== undefined) return Promise.resolve(found);
  const seconds = Math.max(0, Math.round((job.deadline - performance.now()) / 1000));
  job.note("INFO", `${job.record.storage.id} waits up to ${seconds}s for ${subject}`);
  return poll(look, job);
}
