/**
 * Slows the charms that write in a loop. Each kind of work runs up a debt, which time pays off, and only what is over
 * the allowance is waited for. It is kept in memory, so a restart forgives it.
 */
import type { Hook } from "../base/hooks.ts";
import type { Clock } from "../base/ports.ts";
import type { UnitRow } from "../model/entities.ts";
import { membershipsOf } from "../model/relations.ts";
import type { ModelView } from "../model/world.ts";
import type { Hold } from "../plan/step.ts";

/** All of a model's offenders share the rate of `together` of them, so that a large application is no way round. */
export const rates = {
  /** Writes by the tools of one hook or task. */
  tools: { allowance: 2000, msEach: 100, together: 10 },
  /** Commands that one machine queues with `juju-exec`. */
  exec: { allowance: 500, msEach: 1000, together: 10 },
  /** KiB of one machine's log. */
  log: { allowance: 16 * 1024, msEach: 1000 / 16, together: 10 },
  /** One unit's hooks that answer another's write with a write. See `Throttle.hold` for the allowance. */
  echo: { allowance: 200, msEach: 10_000, together: 100 },
} as const;

/** Echoes allowed for each unit that a unit knows, and forgiven for each hook that no charm caused. */
const echoesPerCause = 10;
const longestHoldMs = 60_000;
/** A charm is named for this long after it was last slowed. */
const namedMs = 300_000;
const sweepMs = 60_000;

export type Work = keyof typeof rates;

/** `entity` is a unit's name or a machine's id. `doing` completes "it ...". */
export type Offender = Readonly<{ model: string; entity: string; doing: string }>;

/** What a hook answers, if charms can cause it without end. */
function echoOf(hook: Hook): string | undefined {
  if (hook.kind === "relation-changed") return `relation ${hook.endpoint}:${hook.relation}`;
  if (hook.kind === "leader-settings-changed") return "leader settings";
  if (hook.kind === "storage-attached") return "storage";
  return "secret" in hook ? "secrets" : undefined;
}

export class Throttle {
  readonly #clock: Pick<Clock, "steady">;
  /** By `<model> <entity>` and then by account: when the debt will have been paid. */
  readonly #debts = new Map<string, Map<string, number>>();
  readonly #offenders = new Map<string, Offender & { until: number }>();
  #sweptAt: number;

  constructor(clock: Pick<Clock, "steady">) {
    this.#clock = clock;
    this.#sweptAt = clock.steady();
  }

  /** Returns how long the one who did the work must now wait. */
  charge(model: string, entity: string, work: Exclude<Work, "echo">, cost: number): number {
    const { allowance, msEach } = rates[work];
    const overMs = this.#add(`${model} ${entity}`, work, cost * msEach) - allowance * msEach;
    return overMs > 0 ? this.#queue(model, work, Math.min(overMs, cost * msEach), overMs) : 0;
  }

  /** Each run has an allowance of its own. */
  endRun(model: string, entity: string): void {
    this.#debts.get(`${model} ${entity}`)?.delete("tools");
  }

  /** For a hook that has completed, whose writes that others hear of cost this much. */
  chargeHook(model: ModelView, unit: UnitRow, hook: Hook, cost: number): void {
    const [id, echo, { msEach }] = [`${model.row.uuid} ${unit.name}`, echoOf(hook), rates.echo];
    const accounts = this.#debts.get(id);
    if (echo !== undefined && cost > 0) {
      const overMs = this.#overMs(model, unit, this.#add(id, echo, cost * msEach));
      if (overMs <= 0) return;
      this.#add(id, echo, this.#queue(model.row.uuid, "echo", msEach, Math.min(overMs, longestHoldMs)) - overMs);
    } else if (echo === undefined && hook.kind !== "update-status") {
      for (const [account, paidAt] of accounts ?? []) accounts?.set(account, paidAt - echoesPerCause * msEach);
    }
  }

  /** Honest charms answer each of their peers a few times, so the allowance grows with the units that a unit knows. */
  hold(model: ModelView, unit: UnitRow, hook: Hook): Hold | undefined {
    const accounts = this.#debts.get(`${model.row.uuid} ${unit.name}`);
    const echo = accounts && echoOf(hook);
    const now = this.#clock.steady();
    const overMs = echo ? this.#overMs(model, unit, (accounts.get(echo) ?? now) - now) : 0;
    return overMs > 0 ? { doing: `answers each change of ${echo} with another`, until: now + overMs } : undefined;
  }

  /** Says whether this is news. */
  name(offender: Offender, waitMs: number): boolean {
    const [id, now] = [`${offender.model} ${offender.entity}`, this.#clock.steady()];
    const isNews = (this.#offenders.get(`${id} ${offender.doing}`)?.until ?? now) <= now;
    this.#offenders.set(`${id} ${offender.doing}`, { ...offender, until: now + waitMs + namedMs });
    return isNews;
  }

  offenders(): Offender[] {
    const now = this.#clock.steady();
    return [...this.#offenders.values()].filter(({ until }) => until > now);
  }

  /** Whether the tools of the unit's run are being slowed. */
  slowsTools(model: string, unit: string): boolean {
    const owedMs = (this.#debts.get(`${model} ${unit}`)?.get("tools") ?? 0) - this.#clock.steady();
    return owedMs >= (rates.tools.allowance - 1) * rates.tools.msEach;
  }

  /** An offender waits for its own debt, or for its turn among the model's others. */
  #queue(model: string, work: Work, ms: number, ownMs: number): number {
    return Math.max(ownMs, this.#add(model, work, ms / rates[work].together));
  }

  #overMs(model: ModelView, unit: UnitRow, owedMs: number): number {
    const { allowance, msEach } = rates.echo;
    if (owedMs <= allowance * msEach) return 0;
    const known = membershipsOf(model, unit).reduce((sum, { member }) => sum + Object.keys(member.known).length, 0);
    return owedMs - (allowance + echoesPerCause * known) * msEach;
  }

  /** Returns the whole debt. */
  #add(id: string, account: string, ms: number): number {
    const now = this.#clock.steady();
    if (now - this.#sweptAt > sweepMs) this.#sweep(now);
    const accounts = this.#debts.get(id) ?? new Map<string, number>();
    const paidAt = Math.max(now, accounts.get(account) ?? now) + ms;
    this.#debts.set(id, accounts.set(account, paidAt));
    return paidAt - now;
  }

  #sweep(now: number): void {
    this.#sweptAt = now;
    for (const [id, accounts] of this.#debts) {
      for (const [account, paidAt] of accounts) if (paidAt <= now) accounts.delete(account);
      if (accounts.size === 0) this.#debts.delete(id);
    }
    for (const [id, { until }] of this.#offenders) if (until <= now) this.#offenders.delete(id);
  }
}
