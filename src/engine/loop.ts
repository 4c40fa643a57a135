/** Asks the planners about the keys that were woken, until none has anything left to do. */
import type { Cancel, Clock } from "../base/ports.ts";
import type { Key, Step, Wait, Watch } from "../plan/step.ts";

/** Planning stops for I/O after this many keys. */
const keysPerTurn = 500;

export function idOf(model: string, { kind, name }: Key): string {
  return `${model} ${kind} ${name}`;
}

export interface LoopPorts {
  readonly clock: Clock;
  /** Plans the key and, if the step is an action, carries it out. Never throws. */
  step(model: string, key: Key): Step;
  /** A key has begun to wait on its model's cloud. */
  watching(model: string, watch: Watch, key: Key): void;
  /** These models have no woken keys left. */
  quiet(models: ReadonlySet<string>): void;
}

const queues = ["all", "cloud", "volumes", "firewall", "slot"] as const;
type Waiting = Readonly<Record<(typeof queues)[number], Map<string, Key>>>;

export class Loop {
  readonly #ports: LoopPorts;
  readonly #woken = new Map<string, { model: string; key: Key }>();
  readonly #timers = new Map<string, { until: number; cancel: Cancel }>();
  readonly #waiting = new Map<string, Waiting>();
  /** Models in which the first key that waits for a slot is to be asked again. */
  readonly #slotTurns = new Set<string>();
  #touched = new Set<string>();
  #state: "idle" | "scheduled" | "stopped" = "idle";

  constructor(ports: LoopPorts) {
    this.#ports = ports;
  }

  /** A key that is woken again goes to the back, so the latest order of waking is the order of asking. */
  wake(model: string, keys: Iterable<Key>): void {
    for (const key of keys) {
      const id = idOf(model, key);
      this.#woken.delete(id);
      this.#woken.set(id, { model, key });
    }
    this.#schedule(model);
  }

  /** Asks the model's queue for slots in order, stopping at the first that must still wait. */
  offerSlot(model: string): void {
    if (!this.#waiting.get(model)?.slot.size) return;
    this.#slotTurns.add(model);
    this.#schedule(model);
  }

  waiting(model: string, on: keyof Waiting = "all"): ReadonlyMap<string, Key> {
    return this.#waiting.get(model)?.[on] ?? new Map();
  }

  /** Whether the model may have woken keys that have not been planned yet. */
  isBusy(model: string): boolean {
    return this.#touched.has(model);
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

  #schedule(model?: string): void {
    if (model !== undefined) this.#touched.add(model);
    if (this.#state !== "idle") return;
    this.#state = "scheduled";
    this.#ports.clock.soon(() => this.#turn());
  }

  #turn(): void {
    let budget = keysPerTurn;
    for (const [id, { model, key }] of this.#woken) {
      if (this.#state === "stopped" || budget-- === 0) break;
      this.#woken.delete(id);
      this.#visit(id, model, key);
    }
    // Slots go to the queue only after woken keys, so a machine that has just booted installs before another boots.
    for (const model of this.#slotTurns) {
      if (this.#state === "stopped" || this.#woken.size > 0) break;
      this.#slotTurns.delete(model);
      const [first] = this.waiting(model, "slot");
      if (!first) continue;
      this.#visit(first[0], model, first[1]);
      if (!this.waiting(model, "slot").has(first[0])) this.#slotTurns.add(model);
    }
    if (this.#state === "stopped") return;
    this.#state = "idle";
    if (this.#woken.size > 0 || this.#slotTurns.size > 0) {
      this.#schedule();
      return;
    }
    const touched = this.#touched;
    this.#touched = new Set();
    this.#ports.quiet(touched);
  }

  #visit(id: string, model: string, key: Key): void {
    const step = this.#ports.step(model, key);
    this.#setTimer(id, model, key, step.is === "action" ? undefined : step.until);
    this.#setWait(id, model, key, step.is === "wait" ? step : undefined);
    if (step.is === "action" && !this.#woken.has(id)) this.#woken.set(id, { model, key });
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
    if (!known && !wait) return;
    const waiting = known ?? (Object.fromEntries(queues.map((on) => [on, new Map()])) as Waiting);
    if (wait?.watch && !waiting[wait.watch].has(id)) this.#ports.watching(model, wait.watch, key);
    for (const on of queues) {
      if (wait && (on === "all" || on === wait.watch)) waiting[on].set(id, key);
      else waiting[on].delete(id);
    }
    if (waiting.all.size > 0) this.#waiting.set(model, waiting);
    else this.#waiting.delete(model);
  }
}
