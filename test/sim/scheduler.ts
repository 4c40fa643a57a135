/** Virtual time and seeded chance. One event runs at a time, and promises drain between events. */
import { createHash } from "node:crypto";
import type { Cancel, Clock, Random } from "../../src/base/ports.ts";

export class Chance implements Random {
  #state: number;

  constructor(seed: number) {
    this.#state = createHash("sha256").update(String(seed)).digest().readInt32LE();
  }

  /** A Weyl sequence through an integer hash. */
  fraction(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  hex(bytes: number): string {
    return Array.from({ length: bytes }, () => this.between(0, 255).toString(16).padStart(2, "0")).join("");
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  happens(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<T>(choices: readonly T[]): T | undefined {
    return choices[Math.floor(this.fraction() * choices.length)];
  }
}

export class Violation extends Error {}

type Event = { at: number; order: number; run: (() => void) | undefined };

/** More events than this at one instant is a loop that would spin a real controller. */
const mostEventsAtOnce = 200_000;
const resolved = Promise.resolve();

export class Scheduler {
  readonly chance: Chance;
  readonly trace: string[] = [];
  now = Date.UTC(2030, 0, 1);
  /** Called whenever nothing more can happen until time moves on noticeably. */
  atRest: () => void = () => {};
  /** How many I/O boundaries have been crossed, and the one at which to crash whoever crosses it. */
  boundaries = 0;
  crashAt: number | undefined;
  tracing = true;

  readonly #start = this.now;
  readonly #heap: Event[] = [];
  #order = 0;
  #atOnce = 0;
  #violation: Error | undefined;

  constructor(seed: number) {
    this.chance = new Chance(seed);
  }

  note(text: string): void {
    if (this.tracing) this.trace.push(`${((this.now - this.#start) / 1000).toFixed(3)} ${text}`);
  }

  /** Ends the run. It does not throw, because the code under test could catch that. */
  violate(rule: string): void {
    this.note(`VIOLATION: ${rule}`);
    this.#violation ??= new Violation(rule);
  }

  after(ms: number, run: () => void): Cancel {
    const event: Event = { at: this.now + Math.ceil(ms), order: this.#order++, run };
    const heap = this.#heap;
    let index = heap.push(event) - 1;
    for (let parent = (index - 1) >> 1; index > 0 && precedes(event, heap[parent]); parent = (index - 1) >> 1) {
      heap[index] = heap[parent] as Event;
      index = parent;
    }
    heap[index] = event;
    return () => {
      event.run = undefined;
    };
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Runs events until the promise settles. Rejects at the first violation, or past `limitMs` of virtual time. */
  run<T>(work: Promise<T>, limitMs = 4 * 3_600_000): Promise<T> {
    let settled = false;
    const settle = (): void => {
      settled = true;
    };
    work.then(settle, settle);
    const limit = this.now + limitMs;
    return new Promise((resolve, reject) => {
      const step = (): void => {
        try {
          if (this.#violation) throw this.#violation;
          if (settled) {
            resolve(work);
            return;
          }
          this.#runNext(limit);
          void resolved.then(afterDrain);
        } catch (error) {
          reject(error);
        }
      };
      // A tick that a microtask asks for runs only once the microtask queue is empty.
      const afterDrain = (): void => process.nextTick(step);
      void resolved.then(afterDrain);
    });
  }

  #runNext(limit: number): void {
    const event = this.#next();
    if (!event || event.at > limit) throw new Violation("it never finished");
    if (event.at - this.now >= 200) this.atRest();
    this.#atOnce = event.at === this.now ? this.#atOnce + 1 : 0;
    if (this.#atOnce > mostEventsAtOnce) throw new Violation("it spins without time passing");
    this.now = event.at;
    event.run?.();
  }

  #next(): Event | undefined {
    const heap = this.#heap;
    for (;;) {
      const [first, last] = [heap[0], heap.pop()];
      if (last && first !== last) {
        let index = 0;
        for (let child = 1; child < heap.length; child = 2 * index + 1) {
          if (precedes(heap[child + 1], heap[child])) child++;
          if (!precedes(heap[child], last)) break;
          heap[index] = heap[child] as Event;
          index = child;
        }
        heap[index] = last;
      }
      if (!first || first.run) return first;
    }
  }
}

function precedes(a: Event | undefined, b: Event | undefined): boolean {
  return a !== undefined && b !== undefined && (a.at < b.at || (a.at === b.at && a.order < b.order));
}

/** A simulated process. Once it has crashed its timers and calls are abandoned: they neither resolve nor reject. */
export class Process {
  readonly name: string;
  readonly clock: Clock;
  alive = true;
  readonly #scheduler: Scheduler;
  readonly #onCrash = new Set<() => void>();
  #paused: Readonly<{ due: Set<() => void>; resumed(): void }> | undefined;

  constructor(scheduler: Scheduler, name: string) {
    this.name = name;
    this.#scheduler = scheduler;
    const after = (ms: number, callback: () => void): Cancel => {
      const fire = (): void => {
        if (!this.#paused) return void (this.alive && callback());
        const { due } = this.#paused;
        const again = (): void => {
          cancel = scheduler.after(0, fire);
        };
        due.add(again);
        cancel = () => due.delete(again);
      };
      let cancel = scheduler.after(ms, fire);
      return () => cancel();
    };
    const now = (): number => scheduler.now;
    this.clock = { now, steady: now, after, soon: (callback) => void after(0, callback) };
  }

  onCrash(callback: () => void): Cancel {
    this.#onCrash.add(callback);
    return () => this.#onCrash.delete(callback);
  }

  /** Like SIGSTOP: whatever falls due meanwhile happens afterwards, in its order. */
  pause(ms: number, resumed: () => void): void {
    const paused = { due: new Set<() => void>(), resumed };
    this.#paused = paused;
    this.#scheduler.after(ms, () => this.#paused === paused && this.resume());
  }

  resume(): void {
    const paused = this.#paused;
    this.#paused = undefined;
    for (const again of paused?.due ?? []) again();
    paused?.resumed();
  }

  crash(): void {
    if (!this.alive) return;
    this.alive = false;
    this.#scheduler.note(`${this.name} dies`);
    for (const callback of [...this.#onCrash]) callback();
  }

  /** Marks a point between two pieces of I/O, and says whether the process is still there to go on. */
  crosses(): boolean {
    if (this.alive && ++this.#scheduler.boundaries === this.#scheduler.crashAt) this.crash();
    return this.alive;
  }
}
