/** Keeps the newest complete read of something on a cloud. Such a read is the only evidence that planners accept. */
import { describeError, GrigriError } from "../base/errors.ts";
import type { Cancel, Clock } from "../base/ports.ts";

const attendedPollMs = 200;
/** While something waits on the cloud, polls start brisk and slow down as the wait drags on. */
const watchedPoll = { leastMs: 500, mostMs: 5000 };

export type Read<Found> = Found & Readonly<{ serial: number; startedAt: number }>;

export interface PollerPorts<Found> {
  readonly clock: Clock;
  /** A number higher than any before, which orders this read among the calls to clouds. */
  nextSerial(): number;
  read(lastKnown: Found | undefined): Promise<Found>;
  /** From the start of one read to the start of the next, while nothing is waiting. */
  idleMs(): number;
  /** The shortest rest after a read, however much the next is wanted. */
  leastRestMs?(found: Found): number;
  watched(): boolean;
  /** After each read, well or badly, with the one before it unless that failed. */
  observed(previous: Found | undefined): void;
}

export class Poller<Found> {
  /** Undefined before the first read, and while reads fail. */
  list: Read<Found> | undefined;
  /** The latest that succeeded, however long ago. */
  lastKnown: Read<Found> | undefined;
  error: string | undefined;
  /** What to do about that error, if it said. */
  hint: string | undefined;
  failures = 0;

  readonly #ports: PollerPorts<Found>;
  #phase: "resting" | "due" | "reading" | "reading, and due again" | "stopped" = "resting";
  #hurriedAt = 0;
  #restsUntil = 0;
  #begun = 0;
  #ended = 0;
  readonly #afterRead: (() => void)[] = [];
  #cancelPoll: Cancel | undefined;

  constructor(ports: PollerPorts<Found>) {
    this.#ports = ports;
    this.hurry();
  }

  /** Reads again as soon as it can. Any number of calls share one read. */
  hurry(): void {
    this.#hurriedAt = this.#ports.clock.steady();
    if (this.#phase === "reading") this.#phase = "reading, and due again";
    if (this.#phase !== "resting") return;
    this.#phase = "due";
    // A cloud that is failing is not asked more often for being wanted more.
    this.#readAfter(this.failures > 0 ? watchedPoll.leastMs : 0);
  }

  /** Makes sure of another read before long, however often it is called. */
  attend(): void {
    if (this.#ports.clock.steady() - this.#hurriedAt >= attendedPollMs) this.hurry();
  }

  /** Resolves once a read that began after this call has ended, well or badly. */
  async fresh(): Promise<void> {
    const begun = this.#begun;
    this.hurry();
    while (this.#ended <= begun) await new Promise<void>((resolve) => this.#afterRead.push(resolve));
  }

  stop(): void {
    this.#phase = "stopped";
    this.#cancelPoll?.();
    this.#ended = Number.POSITIVE_INFINITY;
    for (const resolve of this.#afterRead.splice(0)) resolve();
  }

  #readAfter(ms: number): void {
    this.#cancelPoll?.();
    const { clock } = this.#ports;
    this.#cancelPoll = clock.after(Math.max(ms, this.#restsUntil - clock.steady()), () => void this.#read());
  }

  async #read(): Promise<void> {
    const { clock, nextSerial, read } = this.#ports;
    const previous = this.list;
    this.#phase = "reading";
    this.#begun = nextSerial();
    const begun = { serial: this.#begun, startedAt: clock.steady() };
    try {
      this.list = { ...(await read(this.lastKnown)), ...begun };
      [this.lastKnown, this.error, this.failures] = [this.list, undefined, 0];
    } catch (error) {
      [this.list, this.error, this.failures] = [undefined, describeError(error), this.failures + 1];
      this.hint = error instanceof GrigriError ? error.hint : undefined;
    }
    this.#rest(clock.steady() - begun.startedAt, previous);
  }

  #rest(tookMs: number, previous: Found | undefined): void {
    if (this.#phase === "stopped") return;
    const { clock, idleMs, watched, observed } = this.#ports;
    const { leastMs, mostMs } = watchedPoll;
    const again = this.#phase === "reading, and due again" && this.failures === 0;
    // Resting for as long as the read took keeps a large or slow cloud from being listed back to back.
    const breather = Math.min(tookMs, mostMs);
    const idle = Math.max(breather, idleMs() - tookMs);
    const brisk = Math.min(idle, mostMs, Math.max(leastMs, (clock.steady() - this.#hurriedAt) / 10));
    this.#restsUntil = clock.steady() + ((this.list && this.#ports.leastRestMs?.(this.list)) ?? 0);
    this.#phase = again ? "due" : "resting";
    this.#readAfter(again ? breather : watched() || this.error ? brisk : idle);
    observed(previous);
    this.#ended = this.#begun;
    for (const resolve of this.#afterRead.splice(0)) resolve();
  }
}
