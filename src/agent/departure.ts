/** The end of an agent that takes grigri off its host. An answer can be lost, so it stays to be asked again. */
import type { Clock } from "../base/ports.ts";

/** How long it waits for a controller that may be gone for good. */
const lingerMs = 300_000;

export class Departure {
  readonly #clock: Clock;
  readonly #end: () => void;
  #work: Promise<unknown> | undefined;
  #heldBack: (() => void) | undefined;
  #isDone = false;
  #isDismissed = false;

  constructor(clock: Clock, end: () => void) {
    this.#clock = clock;
    this.#end = end;
  }

  /** From then on nothing may be written to the host. A failure takes this back. */
  get hasBegun(): boolean {
    return this.#work !== undefined;
  }

  /** The latest step that is held back runs if the uninstall fails. */
  unlessBegun(step: () => void): void {
    this.#heldBack = this.hasBegun ? step : undefined;
    if (!this.hasBegun) step();
  }

  /** Every request gets the one uninstall's answer. */
  begin(uninstall: () => Promise<unknown>): Promise<unknown> {
    this.#isDismissed = false;
    this.#work ??= uninstall().then(
      () => {
        this.#isDone = true;
        this.#clock.after(this.#isDismissed ? 0 : lingerMs, this.#end);
      },
      (error) => {
        this.#work = undefined;
        if (this.#heldBack) this.unlessBegun(this.#heldBack);
        throw error;
      },
    );
    return this.#work;
  }

  /** The controller no longer has this machine. That alone never ends an agent. */
  dismiss(): void {
    this.#isDismissed = true;
    if (this.#isDone) this.#end();
  }
}
