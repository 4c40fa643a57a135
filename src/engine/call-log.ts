/** What this process has asked of clouds, for each key. It makes calls one at a time, and only after the intent is saved. */
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import { backOff, type Clock, type Random, sleep } from "../base/ports.ts";
import type { Action, Calls, Listing, Watch } from "../plan/step.ts";
import type { Poller } from "./poller.ts";

const callRetry = { firstMs: 1000, capMs: 60_000 };
/** A firewall that cannot be repaired yet is tried again often enough to be repaired promptly once it can. */
const firewallRetry = { firstMs: 1000, capMs: 10_000 };
/** A call that succeeds but has to be made again, such as starting an instance that keeps dying, slows down too. */
const repeatPause = { firstMs: 250, capMs: 10_000 };

type Entry = Calls &
  Readonly<{ /** The last list begun before the call ended. */ serial: number; uncertainAt: number }>;

export type CloudCall = Readonly<{
  what: Action["do"];
  /** As in "creating grigri-1a2b3c-0-9f8e7d". */
  doing: string;
  watch: Watch;
  /** Resolves to what a planner should know of the result, if anything. */
  run(): Promise<unknown>;
}>;

type CallPorts = Readonly<{
  clock: Clock;
  random: Random;
  durable(): Promise<void>;
  /** Of the latest read of any cloud to have begun. */
  serial(): number;
}>;

export class CallLog {
  readonly #entries = new Map<string, Entry>();
  readonly #ports: CallPorts;
  /** What an earlier process had in flight may land any time after this one began. */
  readonly #inherited: Entry;

  constructor(ports: CallPorts) {
    this.#ports = ports;
    this.#inherited = { serial: 0, uncertainAt: ports.clock.steady() };
  }

  get(id: string): Entry {
    return this.#entries.get(id) ?? this.#inherited;
  }

  /** The list of a cloud, as evidence for this key. One that began before the key's last call ended is none. */
  listing<Found>(
    id: string,
    { list, error, hint, failures }: Poller<Found>,
    of: Watch,
    settleMs: number,
  ): Listing<Found> {
    const { serial, uncertainAt } = this.get(id);
    if (!list || list.serial <= serial) return { known: false, of, error, hint, failures };
    return { ...list, known: true, of, unsettledMs: uncertainAt + settleMs - list.startedAt };
  }

  /** Ends a back-off, at a user's word. */
  pardon(id: string): void {
    if (this.#entries.has(id)) this.#entries.set(id, { ...this.get(id), failed: undefined });
  }

  /** Something besides the key's own calls has touched its resource, so the lists so far are no evidence for it. */
  outdate(id: string, outcome: "known" | "unknown"): void {
    const entry = this.get(id);
    const uncertainAt = outcome === "known" ? entry.uncertainAt : this.#ports.clock.steady();
    this.#entries.set(id, { ...entry, serial: this.#ports.serial(), uncertainAt });
  }

  forget(id: string): void {
    this.#entries.delete(id);
  }

  forgetAll(prefix: string): void {
    for (const id of this.#entries.keys()) if (id.startsWith(prefix)) this.#entries.delete(id);
  }

  /** Resolves to the cause if the call failed. Rejects, without calling, if the intent could not be saved. */
  async make(id: string, call: CloudCall): Promise<string | undefined> {
    const { clock, random, durable } = this.#ports;
    const { what, doing } = call;
    const isNew = what === "launch" || what === "create-volume" || what === "create-group";
    const before = isNew ? { ...this.get(id), uncertainAt: Number.NEGATIVE_INFINITY } : this.get(id);
    const { done, failed }: Calls = before;
    const running: Entry = { ...before, running: { what: doing, startedAt: clock.steady() } };
    this.#entries.set(id, running);
    const mayRepeat = what === "start" || call.watch !== "cloud";
    const repeats =
      mayRepeat && done?.what === what && clock.steady() - done.endedAt < repeatPause.capMs ? done.count : 0;
    if (repeats > (what === "start" ? 0 : 2)) await sleep(clock, backOff(repeats, repeatPause, random.fraction()));
    await durable();

    let outcome: Partial<Entry>;
    try {
      const result = await call.run();
      const endedAt = clock.steady();
      // Even a confirmed create can be missing from a list for a while.
      const uncertainAt = what === "launch" || what === "create-volume" ? endedAt : before.uncertainAt;
      const report = { what, result: typeof result === "string" ? result : "", count: repeats + 1, endedAt };
      const streak = done?.what === what ? (before.streak ?? 0) + 1 : 1;
      outcome = { uncertainAt, failed: undefined, done: report, streak };
    } catch (error) {
      const count = failed?.what === what ? failed.count + 1 : 1;
      const retryAt =
        clock.steady() + backOff(count, call.watch === "firewall" ? firewallRetry : callRetry, random.fraction());
      const uncertainAt = hasCode(error, "cloud-refused", "not-ours") ? before.uncertainAt : clock.steady();
      const hint = error instanceof GrigriError ? error.hint : undefined;
      outcome = { uncertainAt, failed: { what, cause: describeError(error), hint, count, retryAt } };
    }
    // The key's row may have gone meanwhile, and its entry with it.
    if (this.#entries.has(id)) this.#entries.set(id, { ...before, ...outcome, serial: this.#ports.serial() });
    return outcome.failed?.cause;
  }
}
