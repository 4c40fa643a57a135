/** The world in memory, and its way to the disk: the changes of many transactions share one commit. */
import { describeError, GrigriError } from "../base/errors.ts";
import type { Clock } from "../base/ports.ts";
import type { Change, Moment, World } from "../model/world.ts";
import type { Journal } from "./journal.ts";

class Batch {
  readonly changes: Change[] = [];
  settle: (failure?: GrigriError) => void = () => {};
  readonly committed = new Promise<void>((resolve, reject) => {
    this.settle = (failure) => (failure ? reject(failure) : resolve());
  });

  constructor() {
    // Nobody need be waiting when a commit fails.
    this.committed.catch(() => {});
  }
}

export interface StatePorts {
  readonly journal: Journal;
  readonly clock: Clock;
  failed(error: unknown): void;
  /** Writes the rows that merely follow from a transaction's changes. They share its commit, and wake no listener. */
  derive?(world: World, changes: readonly Change[], at: Moment): void;
}

export class State {
  readonly world: World;
  readonly #ports: StatePorts;
  readonly #listeners: ((changes: readonly Change[]) => void)[] = [];
  #gathering: Batch | undefined;
  #writing: Batch | undefined;
  #closed: GrigriError | undefined;

  constructor(world: World, ports: StatePorts) {
    this.world = world;
    this.#ports = ports;
  }

  /** Listeners hear of a change before it is on disk, and must await `durable` before they act on it. */
  onChange(listener: (changes: readonly Change[]) => void): void {
    this.#listeners.push(listener);
  }

  transact<T>(work: (at: Moment) => T, keep = true): T {
    if (this.#closed) throw this.#closed;
    const { clock, derive } = this.#ports;
    const at = { wall: clock.now(), steady: clock.steady() };
    const { result, changes } = this.world.transact(() => work(at), keep);
    if (changes.length === 0) return result;
    // Listeners go first, so that what the planners make of a change can join the same commit.
    for (const listener of this.#listeners) listener(changes);
    if (!this.#gathering && !this.#writing) clock.soon(() => void this.#write());
    this.#gathering ??= new Batch();
    for (const change of changes) this.#gathering.changes.push(change);
    for (const change of this.world.transact(() => derive?.(this.world, changes, at)).changes)
      this.#gathering.changes.push(change);
    return result;
  }

  /** Resolves once everything that has been read or written so far is on disk. */
  durable(): Promise<void> {
    if (this.#closed) return Promise.reject(this.#closed);
    return (this.#gathering ?? this.#writing)?.committed ?? Promise.resolve();
  }

  /** Lets what was accepted reach the disk, and accepts no more. */
  async close(): Promise<void> {
    const last = this.durable().catch(() => {});
    this.#closed ??= new GrigriError("unavailable", "the controller is stopping", { hint: "try again in a moment" });
    await last;
  }

  async #write(): Promise<void> {
    const batch = this.#gathering;
    if (!batch) return;
    [this.#gathering, this.#writing] = [undefined, batch];
    try {
      await this.#ports.journal.commit(batch.changes);
    } catch (cause) {
      this.#fail(cause);
      return;
    }
    this.#writing = undefined;
    batch.settle();
    if (this.#gathering) this.#ports.clock.soon(() => void this.#write());
  }

  #fail(cause: unknown): void {
    this.#closed = new GrigriError("storage-failed", "the controller cannot save its state", {
      cause,
      detail: describeError(cause),
      hint: "check the free space on its disk, then check whether the change took effect",
    });
    this.#writing?.settle(this.#closed);
    this.#gathering?.settle(this.#closed);
    this.#gathering = undefined;
    this.#ports.failed(this.#closed);
  }
}
