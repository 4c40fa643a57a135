/** Holds hooks back while the machine is still setting itself up, and would fight them for apt's lock or for snapd. */
import { formatDuration } from "../base/duration.ts";
import type { AgentLog } from "./log.ts";
import type { AgentPorts } from "./ports.ts";

const lookEveryMs = 200;
const longestWaitMs = 600_000;

export class BootWait {
  readonly #ports: Pick<AgentPorts, "clock" | "bootingFor">;
  readonly #log: Pick<AgentLog, "note">;
  /** Runs that are cancelled meanwhile do not put it back. */
  #deadline: number | undefined;
  #awaited: string | undefined;
  #over: boolean;
  #setUp: Promise<void> | undefined;

  constructor(ports: Pick<AgentPorts, "clock" | "bootingFor">, log: Pick<AgentLog, "note">) {
    this.#ports = ports;
    this.#log = log;
    this.#over = ports.bootingFor === undefined;
  }

  get isOver(): boolean {
    return this.#over;
  }

  /** For the agent's own setting up. It takes the place of any earlier work, and never rejects. */
  holdHooks(work: Promise<void>): void {
    this.#setUp = work;
  }

  /** Resolves once hooks may run, or soon after the signal fires. */
  async passed(signal: AbortSignal): Promise<void> {
    await this.booted(signal);
    if (!this.#setUp || signal.aborted) return;
    await Promise.race([this.#setUp, new Promise((resolve) => signal.addEventListener("abort", resolve))]);
  }

  /** Likewise, but only for the machine's own boot. */
  async booted(signal: AbortSignal): Promise<void> {
    const { clock } = this.#ports;
    while (!this.#over && !signal.aborted) {
      this.#deadline ??= clock.steady() + longestWaitMs;
      const subject = await this.#ports.bootingFor?.();
      this.#over ||= this.#isOver(subject, this.#deadline - clock.steady());
      if (!this.#over) await new Promise<void>((resolve) => clock.after(lookEveryMs, resolve));
    }
  }

  #isOver(subject: string | undefined, leftMs: number): boolean {
    if (subject !== undefined && leftMs <= 0) {
      this.#log.note(
        "WARNING",
        `${subject} has not finished in ${formatDuration(longestWaitMs)}; running hooks anyway`,
      );
      return true;
    }
    if (subject !== this.#awaited) {
      if (this.#awaited) this.#log.note("INFO", `${this.#awaited} has finished`);
      if (subject) this.#log.note("INFO", `hooks wait for ${subject} to finish, for up to ${formatDuration(leftMs)}`);
    }
    this.#awaited = subject;
    return subject === undefined;
  }
}
