import { formatDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import { backOff, type Clock } from "../../base/ports.ts";

/** Failures that cost no pause: from one address for one user, and from one address in all. */
const freeFailures = { user: 5, address: 20 };
const pauses = { firstMs: 2000, capMs: 60_000 };
const forgetMs = 900_000;
const mostRemembered = 10_000;

type Tally = Readonly<{ failures: number; at: number }>;

/** Slows the guessing of passwords. It counts by address, so that a stranger's failures hold up nobody elsewhere. */
export class LoginThrottle {
  readonly #clock: Pick<Clock, "steady">;
  /** The least recent comes first. */
  readonly #tallies = new Map<string, Tally>();

  constructor(clock: Pick<Clock, "steady">) {
    this.#clock = clock;
  }

  /** Counts a failure in advance, so that guesses sent together are limited too. Call the result if it was none. */
  admit(address: string, user: string): () => void {
    const now = this.#clock.steady();
    const pair = `${address} ${user}`;
    const waitMs = Math.max(this.#opensAt(pair, freeFailures.user), this.#opensAt(address, freeFailures.address)) - now;
    if (waitMs > 0) {
      throw new GrigriError("unauthorized", "too many failed logins from this address", {
        hint: `try again in ${formatDuration(Math.ceil(waitMs / 1000) * 1000)}`,
      });
    }
    const before = this.#recent(address);
    for (const key of [pair, address]) {
      const failures = (this.#recent(key)?.failures ?? 0) + 1;
      this.#tallies.delete(key);
      this.#tallies.set(key, { failures, at: now });
    }
    for (const key of this.#tallies.keys()) {
      if (this.#tallies.size <= mostRemembered) break;
      this.#tallies.delete(key);
    }
    return () => {
      this.#tallies.delete(pair);
      // One good password must not excuse guesses at the others.
      const tally = this.#tallies.get(address);
      if (tally) this.#tallies.set(address, { failures: Math.max(tally.failures - 1, 0), at: before?.at ?? now });
    };
  }

  #recent(key: string): Tally | undefined {
    const tally = this.#tallies.get(key);
    return tally && this.#clock.steady() - tally.at < forgetMs ? tally : undefined;
  }

  #opensAt(key: string, free: number): number {
    const tally = this.#recent(key);
    return tally && tally.failures >= free ? tally.at + backOff(tally.failures - free + 1, pauses, 0) : 0;
  }
}
