/** Keeps the machine to its model's settings. It runs beside hooks, so that a key can be added while one hangs. */
import { describeError } from "../base/errors.ts";
import type { Cancel } from "../base/ports.ts";
import { same } from "../base/records.ts";
import type { MachineSettings } from "../protocol/machine-settings.ts";
import type { BootWait } from "./boot-wait.ts";
import type { AgentPorts, Note } from "./ports.ts";

const retryMs = 60_000;

type Ports = Pick<AgentPorts, "clock" | "configure">;

export class Configuration {
  readonly #ports: Ports;
  readonly #boot: BootWait;
  readonly #note: Note;
  readonly #stopping = new AbortController();
  #wanted: MachineSettings | undefined;
  #tries: Promise<void> = Promise.resolve();
  #cancelRetry: Cancel | undefined;
  #fault: string | undefined;
  #settle: (tried: Promise<void>) => void = () => {};
  /** Resolves once the first settings have been tried. */
  readonly ready: Promise<void>;

  constructor(ports: Ports, boot: BootWait, note: Note) {
    this.#ports = ports;
    this.#boot = boot;
    this.#note = note;
    this.ready = new Promise((resolve) => {
      this.#settle = resolve;
      if (!ports.configure) resolve();
    });
  }

  /** Hooks wait for the first try at new settings, and go on whether or not it works. */
  want(settings: MachineSettings | undefined): void {
    if (!settings || !this.#ports.configure || same(settings, this.#wanted)) return;
    this.#wanted = settings;
    this.#enqueue();
    this.#boot.holdHooks(this.#tries);
    this.#settle(this.#tries);
  }

  stop(): void {
    this.#stopping.abort();
    this.#cancelRetry?.();
  }

  #enqueue(): void {
    this.#tries = this.#tries.then(() => this.#try());
  }

  async #try(): Promise<void> {
    const { signal } = this.#stopping;
    const configure = async (booted: boolean): Promise<void> => {
      if (this.#wanted && !signal.aborted) await this.#ports.configure?.(this.#wanted, { note: this.#note, booted });
    };
    this.#cancelRetry?.();
    // Whatever fails now is tried again, and reported, below.
    if (!this.#boot.isOver) await configure(false).catch(() => undefined);
    await this.#boot.booted(signal);
    try {
      await configure(true);
      if (this.#fault) this.#note("INFO", "the model's settings are now applied");
      this.#fault = undefined;
    } catch (error) {
      const fault = describeError(error);
      if (fault !== this.#fault) this.#note("WARNING", `${fault}; trying again every minute`);
      this.#fault = fault;
      if (!signal.aborted) this.#cancelRetry = this.#ports.clock.after(retryMs, () => this.#enqueue());
    }
  }
}
