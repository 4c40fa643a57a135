/** Asks the planners about the keys that were woken, until none has anything left to do. */
import type { Cancel, Clock } from "../base/ports.ts";
import type { Key, Step, Wait, Watch } from "../plan/step.ts";

/**
 * Planning stops for I/O once this much is spent, at 1 for a key and more for an action. That also bounds the hooks in
 * flight, whose reports would otherwise all arrive in one turn, ahead of any user.
 */
const budgetPerTurn = 200;
const actionCost = 12;
/** A model then gives way to the next, so that a large deploy holds up no other. */
const budgetPerModel = 50;
/**
 * A new connection takes several turns to be heard, and Node accepts only one in each, so planning waits this long for
 * it. Turns then grow by steps, since a long one can start many machines, whose agents would all queue ahead of a user.
 */
const mostGivenWayMs = 15;
/** Callers who leave no gap, as after a restart or in a flood, would otherwise keep planning at a crawl. */
const longestCourtesyMs = 1000;

export function idOf(model: string, { kind, name }: Key): string {
  return `${model} ${kind} ${name}`;
}

export interface LoopPorts {
  readonly clock: Clock;
  hasCallers?(): boolean;
  /** Plans the key and, if the step is an action, carries it out. Never throws. */
  step(model: string, key: Key): Step;
  /** A key has begun to wait on its model's cloud. */
  watching(model: string, watch: Watch, key: Key): void;
  /** These models have no woken keys left. */
  quiet(models: ReadonlySet<string>): void;
}

/** Besides what it watches, a wait is in `trouble`, or else in `cause` unless it is for another key. */
const queues = ["all", "trouble", "cause", "cloud", "volumes", "firewall", "slot"] as const;
type Waiting = Readonly<Record<(typeof queues)[number], Map<string, Key>>>;

export class Loop {
  readonly #ports: LoopPorts;
  /** The busy models in the order of their turns, each with its woken keys. */
  readonly #woken = new Map<string, Map<string, Key>>();
  readonly #timers = new Map<string, { until: number; cancel: Cancel }>();
  readonly #waiting = new Map<string, Waiting>();
  /** Models in which the first key that waits for a slot is to be asked again. */
  readonly #slotTurns = new Set<string>();
  #budget = budgetPerTurn;
  #plannedAt = Number.NEGATIVE_INFINITY;
  #calledSince: number | undefined;
  #state: "idle" | "scheduled" | "stopped" = "idle";

  constructor(ports: LoopPorts) {
    this.#ports = ports;
  }

  /** A key that is woken again goes to the back, so the latest order of waking is the order of asking. */
  wake(model: string, keys: Iterable<Key>): void {
    const woken = this.#woken.get(model) ?? new Map<string, Key>();
    this.#woken.set(model, woken);
    for (const key of keys) {
      const id = idOf(model, key);
      woken.delete(id);
      woken.set(id, key);
    }
    this.#schedule();
  }

  /** Asks the model's queue for slots in order, stopping at the first that must still wait. */
  offerSlot(model: string): void {
    if (!this.#waiting.get(model)?.slot.size) return;
    this.#slotTurns.add(model);
    this.wake(model, []);
  }

  waiting(model: string, on: keyof Waiting = "all"): ReadonlyMap<string, Key> {
    return this.#waiting.get(model)?.[on] ?? new Map();
  }

  modelsWaiting(): Iterable<string> {
    return this.#waiting.keys();
  }

  /** Whether the model may have woken keys that have not been planned yet. */
  isBusy(model: string): boolean {
    return this.#woken.has(model);
  }

  /** Whether the key's last step was to rest, and nothing has woken it since. */
  isResting(model: string, key: Key): boolean {
    const [woken, waiting] = [this.#woken.get(model), this.#waiting.get(model)];
    return !woken?.has(idOf(model, key)) && !waiting?.all.has(idOf(model, key));
  }

  /** Whether the key is sure to be planned without a further wake-up. */
  isDue(model: string, key: Key): boolean {
    const id = idOf(model, key);
    return (
      this.isBusy(model) || (this.#timers.get(id)?.until ?? Number.POSITIVE_INFINITY) <= this.#ports.clock.steady()
    );
  }

  stop(): void {
    this.#state = "stopped";
    for (const { cancel } of this.#timers.values()) cancel();
  }

  #schedule(): void {
    if (this.#state !== "idle") return;
    this.#state = "scheduled";
    this.#ports.clock.soon(() => this.#turn());
  }

  #turn(): void {
    const { clock } = this.#ports;
    if (this.#givesWay()) {
      this.#budget = 0;
      if (clock.steady() - this.#plannedAt < mostGivenWayMs) return void clock.after(1, () => this.#turn());
    }
    this.#plannedAt = clock.steady();
    this.#budget = Math.min(budgetPerTurn, 2 * this.#budget || actionCost);
    let budget = this.#budget;
    while (budget > 0 && this.#state !== "stopped") {
      const next = this.#nextModel();
      if (!next) break;
      budget -= this.#serve(...next, Math.min(budget, budgetPerModel));
    }
    // Slots go to the queue only after woken keys, so a machine that has just booted installs before another boots.
    for (const model of [...this.#slotTurns]) {
      if (this.#state !== "stopped" && this.#woken.get(model)?.size === 0) this.#offer(model);
    }
    if (this.#state === "stopped") return;
    this.#state = "idle";
    const drained = new Set<string>();
    for (const [model, woken] of this.#woken) if (woken.size === 0 && !this.#slotTurns.has(model)) drained.add(model);
    for (const model of drained) this.#woken.delete(model);
    if (this.#woken.size > 0) this.#schedule();
    if (drained.size > 0) this.#ports.quiet(drained);
  }

  #givesWay(): boolean {
    const { clock, hasCallers } = this.#ports;
    this.#calledSince = hasCallers?.() ? (this.#calledSince ?? clock.steady()) : undefined;
    return this.#calledSince !== undefined && clock.steady() - this.#calledSince < longestCourtesyMs;
  }

  /** The first that has woken keys, which goes to the back. */
  #nextModel(): [string, Map<string, Key>] | undefined {
    for (const [model, woken] of this.#woken) {
      if (woken.size === 0) continue;
      this.#woken.delete(model);
      this.#woken.set(model, woken);
      return [model, woken];
    }
    return undefined;
  }

  /** Returns what it has spent. */
  #serve(model: string, woken: Map<string, Key>, budget: number): number {
    let spent = 0;
    for (const [id, key] of woken) {
      if (this.#state === "stopped" || spent >= budget) break;
      woken.delete(id);
      spent += this.#visit(id, model, key).is === "action" ? actionCost : 1;
    }
    return spent;
  }

  #offer(model: string): void {
    this.#slotTurns.delete(model);
    const [first] = this.waiting(model, "slot");
    if (!first) return;
    this.#visit(first[0], model, first[1]);
    if (!this.waiting(model, "slot").has(first[0])) this.#slotTurns.add(model);
  }

  #visit(id: string, model: string, key: Key): Step {
    const step = this.#ports.step(model, key);
    this.#setTimer(id, model, key, step.is === "action" ? undefined : step.until);
    this.#setWait(id, model, key, step.is === "wait" ? step : undefined);
    const woken = this.#woken.get(model);
    if (step.is === "action" && !woken?.has(id)) woken?.set(id, key);
    return step;
  }

  #setTimer(id: string, model: string, key: Key, until: number | undefined): void {
    const timer = this.#timers.get(id);
    if (timer?.until === until) return;
    timer?.cancel();
    this.#timers.delete(id);
    if (until === undefined) return;
    const { clock } = this.#ports;
    const cancel = clock.after(Math.max(1, until - clock.steady()), () => {
      this.#timers.delete(id);
      this.wake(model, [key]);
    });
    this.#timers.set(id, { until, cancel });
  }

  #setWait(id: string, model: string, key: Key, wait: Wait | undefined): void {
    const known = this.#waiting.get(model);
    if (!wait && !known?.all.has(id)) return;
    const waiting = known ?? (Object.fromEntries(queues.map((on) => [on, new Map()])) as Waiting);
    if (wait?.watch && !waiting[wait.watch].has(id)) this.#ports.watching(model, wait.watch, key);
    const sort = wait?.trouble ? "trouble" : wait?.on ? undefined : "cause";
    for (const on of queues) {
      if (wait && (on === "all" || on === sort || on === wait.watch)) waiting[on].set(id, key);
      else waiting[on].delete(id);
    }
    if (waiting.all.size > 0) this.#waiting.set(model, waiting);
    else this.#waiting.delete(model);
  }
}
