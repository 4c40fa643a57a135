/** Sends each model's log to its syslog receiver. It only reads the log book, so no receiver can hold anything up. */
import { setTimeout as pause } from "node:timers/promises";
import { describeError } from "../../base/errors.ts";
import type { ForwardingHealth } from "../../base/health.ts";
import { type Forwarded, lossModule } from "../../base/log.ts";
import { count } from "../../base/names.ts";
import { backOff } from "../../base/ports.ts";
import type { State } from "../../engine/state.ts";
import type { ModelRow } from "../../model/entities.ts";
import { setting } from "../../model/model-config.ts";
import { receiverOf, receiverSettings } from "../log-settings.ts";
import type { Vault } from "../ports.ts";
import type { KeptLogs } from "./kept.ts";
import { deliver, type Origin, syslogFrame } from "./log-syslog.ts";

const usualTimes = {
  /** Between deliveries, unless lines are waiting. */
  restMs: 1000,
  retryCapMs: 30_000,
  /** For one delivery. */
  patienceMs: 30_000,
};
/** A delivery ends with the entry that passes this. It is also the most that a failure can repeat. */
const deliveryBytes = 512 * 2 ** 10;

interface Forwarder {
  readonly config: ModelRow["config"];
  readonly stop: AbortController;
  error?: string | undefined;
}

export class LogForwarding {
  readonly #book: KeptLogs;
  readonly #vault: Vault;
  readonly #times: typeof usualTimes;
  /** By model. */
  readonly #forwarders = new Map<string, Forwarder>();

  constructor(book: KeptLogs, vault: Vault, times = usualTimes) {
    this.#book = book;
    this.#vault = vault;
    this.#times = times;
  }

  /** Call it with each state that is loaded. */
  follow(state: Pick<State, "world" | "onChange" | "durable">): void {
    this.stop();
    for (const row of state.world.tables.models.all()) this.#review(state, row.uuid, row);
    state.onChange((changes) => {
      for (const change of changes) {
        if (change.table === "models") this.#review(state, change.key, change.after);
        if (change.table === "machines" && !change.after) this.#book.forgetMachine(change.model ?? "", change.key);
      }
    });
  }

  health(): ForwardingHealth[] {
    return [...this.#forwarders].map(([model, { error }]) => ({
      model,
      error,
      waitingSince: this.#book.unforwardedSince(model),
    }));
  }

  stop(): void {
    for (const { stop } of this.#forwarders.values()) stop.abort();
    this.#forwarders.clear();
  }

  #review(state: Pick<State, "world" | "durable">, model: string, row: ModelRow | undefined): void {
    const config = row && setting(row, "logforward-enabled") ? row.config : undefined;
    const running = this.#forwarders.get(model);
    if (running && config && receiverSettings.every((name) => config[name] === running.config[name])) return;
    running?.stop.abort();
    this.#forwarders.delete(model);
    if (!config) return;
    const forwarder = { config, stop: new AbortController() };
    this.#forwarders.set(model, forwarder);
    const origin = { controller: state.world.controller.uuid, model };
    // If the commit fails, the next state to be loaded decides.
    state.durable().then(
      () => this.#run(forwarder, origin),
      () => {},
    );
  }

  async #run(forwarder: Forwarder, origin: Origin): Promise<void> {
    const { signal } = forwarder.stop;
    const { restMs, retryCapMs, patienceMs } = this.#times;
    const rest = (ms: number): Promise<void> => pause(ms, undefined, { signal }).catch(() => {});
    for (let failures = 0; !signal.aborted; ) {
      try {
        const receiver = receiverOf(this.#vault, forwarder.config);
        const { frames, upTo } = await this.#nextDelivery(origin);
        if (!receiver || frames.length === 0) {
          await this.#book.grown(origin.model, signal);
          continue;
        }
        await deliver(receiver, frames, patienceMs, signal);
        await this.#book.advance(origin.model, upTo);
        [forwarder.error, failures] = [undefined, 0];
        if (frames.length < deliveryBytes) await rest(restMs);
      } catch (error) {
        forwarder.error = describeError(error);
        await rest(backOff(++failures, { firstMs: restMs, capMs: retryCapMs }, Math.random()));
      }
    }
  }

  async #nextDelivery(origin: Origin): Promise<{ frames: Buffer; upTo: Forwarded }> {
    let { id, dropped } = await this.#book.forwarded(origin.model);
    const frames: Buffer[] = [];
    if (dropped > 0) {
      const message = `${count(dropped, "log line")} left the controller's log before being forwarded`;
      const marker = { time: Date.now(), entity: "controller-0", module: lossModule, message };
      frames.push(syslogFrame({ ...marker, level: "WARNING" }, origin));
    }
    for (let bytes = 0; bytes < deliveryBytes; ) {
      const page = await this.#book.pageAfter(origin.model, id);
      if (page.length === 0) break;
      for (const stored of page) {
        const frame = syslogFrame(stored.entry, origin, stored.id);
        frames.push(frame);
        [id, bytes] = [stored.id, bytes + frame.length];
        if (bytes >= deliveryBytes) break;
      }
    }
    return { frames: Buffer.concat(frames), upTo: { id, dropped } };
  }
}
