/** Keeps the newest complete list of one cloud. A list is the only evidence that planners accept. */
import { describeError } from "../base/errors.ts";
import type { Capacity, Instance } from "../base/instances.ts";
import type { Cancel, Clock } from "../base/ports.ts";
import { same } from "../base/records.ts";
import type { Cloud } from "../clouds/cloud.ts";

const idlePollMs = 30_000;
const attendedPollMs = 200;
/** While something waits on the cloud, polls start brisk and slow down as the wait drags on. */
const watchedPoll = { leastMs: 500, mostMs: 5000 };

export type List = Readonly<{ serial: number; startedAt: number; instances: ReadonlyMap<string, Instance> }>;

export interface ObserverPorts {
  readonly clock: Clock;
  watched(): boolean;
  /** After each read, with the instances that differ from what was known: old and new versions alike. */
  observed(changed: readonly Instance[]): void;
}

export class Observer {
  cloud: Cloud;
  /** Undefined before the first read, and while reads fail. */
  list: List | undefined;
  capacity: Capacity | undefined;
  error: string | undefined;
  failures = 0;
  /** Of the latest read to have begun. */
  serial = 0;

  readonly #controller: string;
  readonly #ports: ObserverPorts;
  #lastKnown: ReadonlyMap<string, Instance> = new Map();
  #phase: "resting" | "due" | "reading" | "reading, and due again" | "stopped" = "resting";
  #hurriedAt = 0;
  #ended = 0;
  readonly #afterRead: (() => void)[] = [];
  #cancelPoll: Cancel | undefined;

  constructor(cloud: Cloud, controller: string, ports: ObserverPorts) {
    this.cloud = cloud;
    this.#controller = controller;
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
    const { serial } = this;
    this.hurry();
    do await new Promise<void>((resolve) => this.#afterRead.push(resolve));
    while (this.#ended <= serial);
  }

  /** Goes on with the same cloud, reached another way. */
  reopen(cloud: Cloud): void {
    this.cloud = cloud;
    this.hurry();
  }

  stop(): void {
    this.#phase = "stopped";
    this.#cancelPoll?.();
    this.#ended = Number.POSITIVE_INFINITY;
    for (const resolve of this.#afterRead.splice(0)) resolve();
  }

  #readAfter(ms: number): void {
    this.#cancelPoll?.();
    this.#cancelPoll = this.#ports.clock.after(ms, () => void this.#read());
  }

  async #read(): Promise<void> {
    const { clock } = this.#ports;
    this.#phase = "reading";
    const begun = { serial: ++this.serial, startedAt: clock.steady() };
    let changed: Instance[] = [];
    try {
      const [listed, capacity] = await Promise.all([this.cloud.list(this.#controller), this.cloud.capacity?.()]);
      // Some clouds ignore filters.
      const ours = listed.filter(({ mark }) => mark === null || mark.controller === this.#controller);
      const instances = new Map(ours.map((instance) => [instance.name, instance]));
      const differs = ({ name }: Instance): boolean =>
        !this.list || !same(instances.get(name), this.#lastKnown.get(name));
      changed = [...ours, ...this.#lastKnown.values()].filter(differs);
      [this.list, this.#lastKnown, this.capacity] = [{ ...begun, instances }, instances, capacity];
      [this.error, this.failures] = [undefined, 0];
    } catch (error) {
      [this.list, this.error, this.failures] = [undefined, describeError(error), this.failures + 1];
    }
    this.#rest(clock.steady() - begun.startedAt, changed);
  }

  #rest(tookMs: number, changed: readonly Instance[]): void {
    if (this.#phase === "stopped") return;
    const { leastMs, mostMs } = watchedPoll;
    const again = this.#phase === "reading, and due again" && this.failures === 0;
    const brisk = Math.min(mostMs, Math.max(leastMs, (this.#ports.clock.steady() - this.#hurriedAt) / 10));
    this.#phase = again ? "due" : "resting";
    // Resting for as long as the read took keeps a large or slow cloud from being listed back to back.
    this.#readAfter(again ? Math.min(tookMs, mostMs) : this.#ports.watched() || this.error ? brisk : idlePollMs);
    this.#ports.observed(changed);
    this.#ended = this.serial;
    for (const resolve of this.#afterRead.splice(0)) resolve();
  }
}
