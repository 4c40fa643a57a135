/** Decides which waits deserve a line of their own, where lines cannot be redrawn. */
import type { Unmet } from "../protocol/results.ts";
import { oneLine } from "./render/text.ts";

/** A state that passes sooner is never shown. */
const lastingMs = 2000;
/** Advice on a wait that is about to end by itself only alarms. */
const adviceMs = 15_000;
const mostLinesAtOnce = 4;

interface Wait {
  readonly unmet: Unmet;
  readonly since: number;
}

export class ProgressLog {
  #waits = new Map<string, Wait>();
  /** Whether with its advice, by gist. */
  readonly #told = new Map<string, boolean>();

  update(unmet: readonly Unmet[], now: number): void {
    const waits = unmet.map((each): [string, Wait] => {
      // Countdowns, attempts and amounts of memory change all the time, and make no new wait.
      // Nor does a retry, which shows in the closing brackets.
      const reason = each.reason.replace(/ \([^()]*\)$/, "");
      const gist = `${each.subject}: ${reason.replaceAll(/(\d[\d.]*[hms]?)+/g, "")}`;
      return [gist, { unmet: each, since: this.#waits.get(gist)?.since ?? now }];
    });
    this.#waits = new Map(waits);
  }

  /** Each wait is told once it has lasted, and once more when its advice is due. */
  due(now: number): string[] {
    const isDue = ([gist, wait]: [string, Wait]): boolean =>
      this.#told.has(gist) ? hasAdvice(wait, now) && !this.#told.get(gist) : now - wait.since >= lastingMs;
    return [...this.#waits]
      .filter(isDue)
      .slice(0, mostLinesAtOnce)
      .map(([gist, wait]) => {
        this.#told.set(gist, hasAdvice(wait, now));
        return describe(wait, now);
      });
  }

  /** All that is awaited now, the most serious first. */
  current(now: number): string[] {
    return [...this.#waits.values()].map((wait) => describe(wait, now));
  }
}

function hasAdvice({ unmet, since }: Wait, now: number): boolean {
  return unmet.next !== undefined && now - since >= adviceMs;
}

function describe(wait: Wait, now: number): string {
  const { subject, reason, next } = wait.unmet;
  return oneLine(`${subject}: ${reason}${hasAdvice(wait, now) ? ` (${next})` : ""}`);
}
