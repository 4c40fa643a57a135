/** What this process has asked of clouds, for each key. It makes calls one at a time, and only after the intent is saved. */
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import { backOff, type Clock, type Random, sleep } from "../base/ports.ts";
import type { Action, Calls, Listing } from "../plan/step.ts";
import type { Observer } from "./observer.ts";

const callRetry = { firstMs: 1000, capMs: 60_000 };
/** A call that succeeds but has to be made again, such as starting an instance that keeps dying, slows down too. */
const repeatPause = { firstMs: 250, capMs: 10_000 };

type Entry = Calls &
  Readonly<{ /** The last list begun before the call ended. */ serial: number; uncertainAt: number }>;

export type CloudCall = Readonly<{
  what: Action["do"];
  /** As in "creating grigri-1a2b3c-0-9f8e7d". */
  doing: string;
  /** Resolves to what a planner should know of the result, if anything. */
  run(): Promise<unknown>;
}>;

export class CallLog {
  readonly #entries = new Map<string, Entry>();
  readonly #ports: { clock: Clock; random: Random; durable(): Promise<void> };
  /** What an earlier process had in flight may land any time after this one began. */
  readonly #inherited: Entry;

  constructor(ports: { clock: Clock; random: Random; durable(): Promise<void> }) {
    this.#ports = ports;
    this.#inherited = { serial: 0, uncertainAt: ports.clock.steady() };
  }

  get(id: string): Entry {
    return this.#entries.get(id) ?? this.#inherited;
  }

  /** The list of a cloud, as evidence for this key. One that began before the key's last call ended is none. */
  listing(id: string, observer: Observer): Listing {
    const { list, error, failures, cloud } = observer;
    const { serial, uncertainAt } = this.get(id);
    if (!list || list.serial <= serial) return { known: false, error, failures };
    return { ...list, known: true, unsettledMs: uncertainAt + cloud.settleMs - list.startedAt };
  }

  /** Ends a back-off, at a user's word. */
  pardon(id: string): void {
    if (this.#entries.has(id)) this.#entries.set(id, { ...this.get(id), failed: undefined });
  }

  forget(id: string): void {
    this.#entries.delete(id);
  }

  /** Resolves to the cause if the call failed. Rejects, without calling, if the intent could not be saved. */
  async make(id: string, observer: Observer, call: CloudCall): Promise<string | undefined> {
    const { clock, random, durable } = this.#ports;
    const { what, doing } = call;
    const before = what === "launch" ? { serial: 0, uncertainAt: Number.NEGATIVE_INFINITY } : this.get(id);
    const { done, failed }: Calls = before;
    const running: Entry = { ...before, running: { what: doing, startedAt: clock.steady() } };
    this.#entries.set(id, running);
    const repeats =
      what === "start" && done?.what === what && clock.steady() - done.endedAt < repeatPause.capMs ? done.count : 0;
    if (repeats > 0) await sleep(clock, backOff(repeats, repeatPause, random.fraction()));
    await durable();

    let outcome: Partial<Entry>;
    try {
      const result = await call.run();
      const endedAt = clock.steady();
      // Even a confirmed create can be missing from a list for a while.
      const uncertainAt = what === "launch" ? endedAt : before.uncertainAt;
      const report = { what, result: typeof result === "string" ? result : "", count: repeats + 1, endedAt };
      outcome = { uncertainAt, failed: undefined, done: report };
    } catch (error) {
      const count = failed?.what === what ? failed.count + 1 : 1;
      const retryAt = clock.steady() + backOff(count, callRetry, random.fraction());
      const uncertainAt = hasCode(error, "cloud-refused", "not-ours") ? before.uncertainAt : clock.steady();
      const hint = error instanceof GrigriError ? error.hint : undefined;
      outcome = { uncertainAt, failed: { what, cause: describeError(error), hint, count, retryAt } };
    }
    // The key's row may have gone meanwhile, and its entry with it.
    if (this.#entries.has(id)) this.#entries.set(id, { ...before, ...outcome, serial: observer.serial });
    return outcome.failed?.cause;
  }
}
