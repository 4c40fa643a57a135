/** The world in memory, and its way to the disk: the changes of many transactions share one commit. */
import { describeError, GrigriError } from "../base/errors.ts";
import type { Clock } from "../base/ports.ts";
import { diskFull, type Shortage } from "../base/shortage.ts";
import type { HistoryEvent } from "../model/history.ts";
import type { Change, Moment, World } from "../model/world.ts";
import type { Journal } from "./journal.ts";

/** A commit or a probe vouches for the disk this long, so that strangers cannot keep it busy. */
const vouchedMs = 2000;

/** Puts a transaction into words. It sees the world as the transaction has left it. */
export type Chronicler = (world: World, changes: readonly Change[], at: Moment) => readonly HistoryEvent[];

/** Throws to refuse a transaction, which it sees as done. One that is not kept is a dry run. */
export type Guard = (changes: readonly Change[], isKept: boolean) => void;

class Batch {
  readonly changes: Change[] = [];
  readonly events: HistoryEvent[] = [];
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
  /** What any transaction may add to the history, whoever made it. Without it, no history is kept. */
  readonly chronicle?: Chronicler;
}

/** What a state has in common with those that are signed from it. */
class Shared {
  readonly listeners: ((changes: readonly Change[]) => void)[] = [];
  readonly commits = { count: 0, ms: 0, rows: 0 };
  gathering: Batch | undefined;
  writing: Batch | undefined;
  closed: GrigriError | undefined;
  disk: { writable: boolean | Promise<boolean>; knownAt: number } = {
    writable: true,
    knownAt: Number.NEGATIVE_INFINITY,
  };
}

export class State {
  readonly world: World;
  readonly #ports: StatePorts;
  #shared = new Shared();
  #author: Chronicler | undefined;
  #guard: Guard | undefined;

  constructor(world: World, ports: StatePorts) {
    this.world = world;
    this.#ports = ports;
  }

  /** Since this state was loaded. */
  get commits(): Readonly<Shared["commits"]> {
    return this.#shared.commits;
  }

  get shortage(): Shortage | undefined {
    return this.#ports.journal.shortage?.();
  }

  /** The same state, whose transactions this author tells of in the history, in their own commit. */
  signed(author: Chronicler, guard?: Guard): State {
    const signed = new State(this.world, this.#ports);
    [signed.#shared, signed.#author, signed.#guard] = [this.#shared, author, guard];
    return signed;
  }

  /** Listeners hear of a change before it is on disk, and must await `durable` before they act on it. */
  onChange(listener: (changes: readonly Change[]) => void): void {
    this.#shared.listeners.push(listener);
  }

  transact<T>(work: (at: Moment) => T, keep = true, guard = this.#guard): T {
    if (this.#shared.closed) throw this.#shared.closed;
    const { clock, derive, chronicle } = this.#ports;
    const at = { wall: clock.now(), steady: clock.steady() };
    const check = (changes: readonly Change[]): void => {
      // Its commit would fail, and take with it the controller that can still answer questions.
      if (keep && this.shortage === "none") throw diskFull("save a change", "none");
      guard?.(changes, keep);
    };
    const { result, changes } = this.world.transact(() => work(at), keep, check);
    if (changes.length === 0) return result;
    // Listeners go first, so that what the planners make of a change can join the same commit.
    for (const listener of this.#shared.listeners) listener(changes);
    const batch = this.#gather();
    for (const change of changes) batch.changes.push(change);
    this.record(this.#author?.(this.world, changes, at) ?? []);
    this.record(chronicle?.(this.world, changes, at) ?? []);
    for (const change of this.world.transact(() => derive?.(this.world, changes, at)).changes)
      batch.changes.push(change);
    return result;
  }

  /** Adds to the history, in the same commit as the transactions of this turn. */
  record(events: readonly HistoryEvent[]): void {
    if (this.#shared.closed || !this.#ports.chronicle) return;
    for (const event of events) this.#gather().events.push(event);
  }

  /** Tries the disk unless it was written lately. A failure here loses nothing, so it stops nothing. */
  async canCommit(): Promise<boolean> {
    const { clock, journal } = this.#ports;
    if (this.#shared.closed) return false;
    if (clock.steady() - this.#shared.disk.knownAt < vouchedMs) return this.#shared.disk.writable;
    const probe = async (): Promise<void> => journal.probe?.();
    const writable = probe().then(
      () => true,
      () => false,
    );
    this.#shared.disk = { writable, knownAt: clock.steady() };
    return writable;
  }

  /** Resolves once everything that has been read or written so far is on disk. */
  durable(): Promise<void> {
    if (this.#shared.closed) return Promise.reject(this.#shared.closed);
    return (this.#shared.gathering ?? this.#shared.writing)?.committed ?? Promise.resolve();
  }

  /** Lets what was accepted reach the disk, and accepts no more. */
  async close(): Promise<void> {
    const last = this.durable().catch(() => {});
    this.#shared.closed ??= new GrigriError("unavailable", "the controller is stopping", {
      hint: "try again in a moment",
    });
    await last;
  }

  #gather(): Batch {
    if (!this.#shared.gathering && !this.#shared.writing) this.#ports.clock.soon(() => void this.#write());
    this.#shared.gathering ??= new Batch();
    return this.#shared.gathering;
  }

  async #write(): Promise<void> {
    const { clock, journal } = this.#ports;
    const batch = this.#shared.gathering;
    if (!batch) return;
    [this.#shared.gathering, this.#shared.writing] = [undefined, batch];
    const startedAt = clock.steady();
    let writable = true;
    try {
      await journal.commit(batch.changes, batch.events);
    } catch (cause) {
      // With only history lost, memory is not ahead of the disk, and a delete that would free space may go on.
      if (batch.changes.length > 0) return this.#fail(cause);
      writable = false;
    }
    const { commits } = this.#shared;
    commits.count += Number(writable);
    commits.ms += clock.steady() - startedAt;
    commits.rows += batch.changes.length;
    this.#shared.disk = { writable, knownAt: clock.steady() };
    this.#shared.writing = undefined;
    batch.settle();
    if (this.#shared.gathering) clock.soon(() => void this.#write());
  }

  #fail(cause: unknown): void {
    this.#shared.closed = new GrigriError("storage-failed", "the controller cannot save its state", {
      cause,
      detail: describeError(cause),
      hint: "check the free space on its disk, then check whether the change took effect",
    });
    this.#shared.writing?.settle(this.#shared.closed);
    this.#shared.gathering?.settle(this.#shared.closed);
    this.#shared.gathering = undefined;
    this.#ports.failed(this.#shared.closed);
  }
}
