/**
 * Three controllers on one database, which may be paused or cut off from it. The election and the guard on cloud calls
 * are the product's. The lease and the fence are PostgreSQL's there, and are modelled here.
 */
import { type Channel, sleep } from "../../src/base/ports.ts";
import type { Cloud } from "../../src/clouds/cloud.ts";
import { type Held, leaseMs, standForElection, whileHeld } from "../../src/controller/cluster/candidacy.ts";
import type { Controller } from "../../src/controller/controller.ts";
import type { ControllerPorts } from "../../src/controller/ports.ts";
import type { Journal } from "../../src/engine/journal.ts";
import { Process } from "./scheduler.ts";
import type { Site } from "./site.ts";

type Own = Pick<ControllerPorts, "journal" | "openCloud">;
type Tenure = Held & Readonly<{ term: number }>;

const answerMs = 3000;

export class Members {
  readonly #site: Site;
  readonly #processes = new Map<number, Process>();
  readonly #cutOff = new Set<number>();
  readonly #channels = new Set<Channel>();
  #lease = { term: 0, member: -1, expires: 0 };
  /** Runs as the owner's next commit sets out. */
  #atCommit: (() => void) | undefined;

  constructor(site: Site) {
    this.#site = site;
  }

  /** Starts each that is not running, now and whenever it ends, for as long as their host is up. */
  start(isUp: () => boolean, load: (process: Process, own: Own) => Promise<Controller>): void {
    const { scheduler } = this.#site;
    for (const member of [0, 1, 2].filter((each) => isUp() && !this.#processes.get(each)?.alive)) {
      const process = new Process(scheduler, `member ${member} of the controller`);
      this.#processes.set(member, process);
      process.onCrash(() => {
        if (this.#site.running?.process === process) this.#site.running = undefined;
        // Sometimes for longer than its lease lasts.
        scheduler.after(scheduler.chance.between(100, 2 * leaseMs), () => this.start(isUp, load));
      });
      standForElection<Tenure>(process.clock, {
        look: () => this.#ask(member, process, () => this.#takenMs(member)),
        acquire: () => this.#acquire(member, process),
        won: (tenure) => this.#serve(process, tenure, load(process, this.#portsOf(member, process, tenure))),
        looked() {},
      });
    }
  }

  halt(): void {
    for (const process of this.#processes.values()) process.crash();
  }

  /** An agent's connection, which it leaves once another member has taken over. */
  track(channel: Channel): void {
    this.#channels.add(channel);
  }

  faults(): Record<string, () => void> {
    const { scheduler } = this.#site;
    const { chance } = scheduler;
    return {
      "the owner is paused": () => this.#pause(),
      "the owner will be paused in a commit": () => this.pauseInCommit(chance.between(0, 3)),
      "a member is cut off from the database": () => {
        const member = chance.happens(0.7) ? this.#lease.member : chance.between(0, 2);
        this.#cutOff.add(member);
        scheduler.after(chance.between(1000, 30_000), () => this.#cutOff.delete(member));
      },
    };
  }

  /** Where a pause does most harm: just before a commit lands, or just after. That many go by first. */
  pauseInCommit(spared: number): void {
    const { scheduler } = this.#site;
    this.#atCommit = () => {
      if (spared > 0) this.pauseInCommit(spared - 1);
      else scheduler.after(scheduler.chance.between(0, 8), () => this.#pause());
    };
  }

  #pause(): void {
    const { running, scheduler } = this.#site;
    if (!running) return;
    const { term } = this.#lease;
    this.#site.running = undefined;
    running.process.pause(scheduler.chance.between(1000, 40_000), () => {
      if (running.process.alive && this.#lease.term === term) this.#site.running = running;
    });
  }

  calm(): void {
    this.#atCommit = undefined;
    this.#cutOff.clear();
    for (const process of this.#processes.values()) process.resume();
  }

  async #ask<T>(member: number, process: Process, query: () => T): Promise<T> {
    const isCut = this.#cutOff.has(member);
    await sleep(process.clock, isCut ? answerMs : 1);
    if (isCut) throw new Error("the database does not answer");
    return query();
  }

  #takenMs(member: number): number {
    return this.#lease.member === member ? 0 : Math.max(0, this.#lease.expires - this.#site.scheduler.now);
  }

  #isCurrent(term: number): boolean {
    return this.#lease.term === term && this.#lease.expires > this.#site.scheduler.now;
  }

  async #acquire(member: number, process: Process): Promise<Tenure | undefined> {
    const { scheduler } = this.#site;
    let until = scheduler.now + leaseMs;
    const term = await this.#ask(member, process, () => {
      if (this.#takenMs(member) > 0) return undefined;
      if (![-1, member].includes(this.#lease.member)) scheduler.note(`member ${member} takes over`);
      this.#lease = { term: this.#lease.term + 1, member, expires: scheduler.now + leaseMs };
      for (const channel of this.#channels) channel.close();
      this.#channels.clear();
      return this.#lease.term;
    });
    if (term === undefined) return undefined;
    const held = (): boolean => {
      if (scheduler.now >= until) process.crash();
      return process.alive;
    };
    const renew = (): void => {
      const askedAt = scheduler.now;
      if (!held()) return;
      process.clock.after(leaseMs / 6, renew);
      this.#ask(member, process, () => {
        if (!this.#isCurrent(term)) return process.crash();
        [this.#lease.expires, until] = [scheduler.now + leaseMs, askedAt + leaseMs];
      }).catch(() => {});
    };
    renew();
    return { term, held };
  }

  #portsOf(member: number, process: Process, tenure: Tenure): Own {
    const { cloud, disk, scheduler } = this.#site;
    const fence = (): void => {
      if (!this.#isCurrent(tenure.term)) throw new Error("this controller no longer holds the lease");
    };
    const fenced = disk.from(process, fence);
    const commit: Journal["commit"] = async (...batch) => {
      if (this.#cutOff.has(member)) await this.#ask(member, process, () => {});
      const due = this.#atCommit;
      this.#atCommit = undefined;
      due?.();
      return fenced.commit(...batch);
    };
    // It sees what the guard lets through.
    const witness: Held = {
      held: () => {
        if (process.alive && this.#lease.term !== tenure.term) scheduler.violate("a deposed owner called the cloud");
        return true;
      },
    };
    const openCloud = (): Cloud => whileHeld(whileHeld(cloud.from(process), witness), tenure);
    return { journal: { ...fenced, commit }, openCloud };
  }

  #serve(process: Process, tenure: Tenure, loading: Promise<Controller>): void {
    loading.then(
      (controller) => {
        if (!tenure.held()) return;
        this.#site.running = { process, controller };
        this.#site.restarted();
      },
      () => process.crash(),
    );
  }
}
