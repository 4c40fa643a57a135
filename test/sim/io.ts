/** A simulated process's disk and network. */
import type { Channel } from "../../src/base/ports.ts";
import type { Shortage } from "../../src/base/shortage.ts";
import type { Journal } from "../../src/engine/journal.ts";
import type { Change } from "../../src/model/world.ts";
import { openJournal } from "../../src/store/sqlite-journal.ts";
import type { Process, Scheduler } from "./scheduler.ts";

/** Has the effect on the simulated cloud after a while, unless one of the things that go wrong with calls does. */
export type CloudCall = <T>(name: string, effect: () => T) => Promise<T>;

/** The real store, on in-memory SQLite. It outlives the processes that use it. */
export class Disk {
  /** The chance that a commit reports a failure, having landed or not. */
  flakiness = 0;
  shortage: Shortage | undefined;
  /** Added to each half of a commit. */
  slowMs = 0;
  commits = 0;
  committed: (changes: readonly Change[]) => void = () => {};
  readonly #scheduler: Scheduler;
  readonly store = openJournal(":memory:");

  constructor(scheduler: Scheduler) {
    this.#scheduler = scheduler;
  }

  /** `fence` throws if the owner may no longer write. */
  from(owner: Process, fence = (): void => {}): Journal {
    const { chance } = this.#scheduler;
    const pause = (): Promise<void> =>
      new Promise((resolve) =>
        owner.clock.after(this.slowMs + chance.between(0, 8), () => owner.crosses() && resolve()),
      );
    const stumble = (): void => {
      if (chance.happens(this.flakiness)) throw new Error("disk I/O error");
    };
    return {
      load: () => this.store.load(),
      find: (...query) => this.store.find(...query),
      close() {},
      history: (query) => this.store.history?.(query) ?? [],
      probe: stumble,
      shortage: () => this.shortage,
      commit: async (changes, events) => {
        await pause();
        stumble();
        fence();
        await this.store
          .commit(changes, events)
          .catch((error) => this.#scheduler.violate(`the store refused a commit: ${error}`));
        this.commits++;
        this.committed(changes);
        await pause();
        stumble();
      },
    };
  }
}

/** Both ends of a connection. Messages keep their order and pass through JSON; a crash at either end closes it. */
export function connect(scheduler: Scheduler, ends: readonly [Process, Process]): [Channel, Channel] {
  const handlers: (Parameters<Channel["listen"]>[0] | undefined)[] = [];
  const arrival = [0, 0];
  let open = true;
  const deliver = (to: number, event: () => void): void => {
    arrival[to] = Math.max(arrival[to] ?? 0, scheduler.now + scheduler.chance.between(0, 4));
    ends[to]?.clock.after((arrival[to] ?? 0) - scheduler.now, event);
  };
  const close = (): void => {
    if (!open) return;
    open = false;
    for (const cancel of watches) cancel();
    for (const end of [0, 1]) deliver(end, () => handlers[end]?.closed());
  };
  const watches = ends.map((end) => end.onCrash(close));
  const channel = (from: number): Channel => ({
    close,
    listen(given) {
      handlers[from] = given;
    },
    send(message) {
      if (!open || !ends[from]?.crosses()) return;
      const text = JSON.stringify(message);
      deliver(1 - from, () => handlers[1 - from]?.message(JSON.parse(text)));
    },
  });
  return [channel(0), channel(1)];
}
