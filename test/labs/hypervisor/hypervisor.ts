/** Keeps running whatever guests a cloud says it has. Knows nothing of any one cloud. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Guest } from "./guest.ts";
import { Machine } from "./machine.ts";
import { Router } from "./router.ts";

const lookEveryMs = 300;

export interface HypervisorOptions {
  /** Must not exist. A guest's console is `ID/console.log` in it. */
  readonly folder: string;
  /** The lab's network namespace, under /run/netns. */
  readonly outside: string;
  /** The guests' addresses that can be reached from there. */
  readonly ranges: readonly string[];
  /** Every guest, as the cloud has it now. */
  guests(): Promise<readonly Guest[]>;
}

export class Hypervisor {
  readonly #options: HypervisorOptions;
  readonly #router: Router;
  readonly #machines = new Map<string, Machine>();
  readonly #watching: Promise<void>;
  #pass: Promise<void> = Promise.resolve();
  #closing = false;

  static async start(options: HypervisorOptions): Promise<Hypervisor> {
    mkdirSync(options.folder, { mode: 0o700 });
    return new Hypervisor(options, await Router.start(options.folder, options.outside, options.ranges));
  }

  private constructor(options: HypervisorOptions, router: Router) {
    this.#options = options;
    this.#router = router;
    // A failure here is left unhandled, so that it fails the test run at once.
    this.#watching = this.#watch();
  }

  /** Resolves once the guests are as the cloud had them when this was called. */
  catchUp(): Promise<void> {
    this.#pass = this.#pass.then(() => this.#apply());
    return this.#pass;
  }

  /** Runs a command in a guest, whatever its rules allow. Rejects unless it succeeds. */
  async exec(id: string, ...command: string[]): Promise<string> {
    const machine = this.#machines.get(id);
    if (!machine) throw new Error(`there is no guest ${id}`);
    return machine.exec(command);
  }

  async close(): Promise<void> {
    this.#closing = true;
    await Promise.allSettled([this.#watching, this.#pass]);
    await this.#router.close();
  }

  async #watch(): Promise<void> {
    while (!this.#closing) await this.catchUp().then(() => pause(lookEveryMs));
  }

  async #apply(): Promise<void> {
    const guests = await this.#options.guests();
    for (const [id, machine] of this.#machines) {
      if (guests.some((guest) => guest.id === id)) continue;
      await machine.remove();
      this.#machines.delete(id);
    }
    await this.#router.translate(guests);
    for (const guest of guests) {
      const machine = this.#machines.get(guest.id) ?? new Machine(join(this.#options.folder, guest.id), this.#router);
      this.#machines.set(guest.id, machine);
      await machine.become(guest);
    }
  }
}
