import { setMaxListeners } from "node:events";
import { describeError, GrigriError } from "../../base/errors.ts";
import { backOff, type Cancel, type Clock } from "../../base/ports.ts";
import type { Serving } from "../api/backend.ts";
import type { Controller } from "../controller.ts";
import type { Note } from "./output.ts";

/** A controller that has been read from the disk. */
export interface Loaded {
  readonly controller: Controller;
  /** Stops it and closes its journal. */
  unload(): Promise<void>;
}

export type Load = (failed: (error: unknown) => void) => Promise<Loaded>;

interface Run extends Loaded {
  readonly ending: AbortController;
}

const restartRange = { firstMs: 100, capMs: 10_000 };
/** A run that lasted this long resets the back-off. */
const healthyMs = 60_000;

/** Keeps one controller running: after a failed commit, memory is thrown away and the disk is read again. */
export class Supervisor {
  readonly #load: Load;
  readonly #clock: Clock;
  readonly #note: Note;
  #run: Run | undefined;
  #outage = new GrigriError("unavailable", "the controller is starting");
  /** Loading or unloading that is under way. Never rejects. */
  #transition: Promise<void> = Promise.resolve();
  #cancelRestart: Cancel = () => {};
  #failures = 0;
  #stopped = false;

  constructor(load: Load, clock: Clock, note: Note) {
    this.#load = load;
    this.#clock = clock;
    this.#note = note;
  }

  /** Rejects if this first run cannot start. Later ones are tried for ever. */
  start(): Promise<void> {
    const started = this.#begin();
    this.#transition = started.catch(() => {});
    return started;
  }

  get controller(): Controller | undefined {
    return this.#run?.controller;
  }

  /** Callers who arrive during the first start are kept waiting; during a later outage, they are told why. */
  async serving(): Promise<Serving> {
    if (this.#failures === 0 && !this.#stopped) await this.#transition;
    if (!this.#run) throw this.#outage;
    return { controller: this.#run.controller, ended: this.#run.ending.signal };
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#cancelRestart();
    await this.#transition;
    await this.#end(new GrigriError("unavailable", "the controller is stopping"));
  }

  async #begin(): Promise<void> {
    const startedAt = this.#clock.steady();
    const ending = new AbortController();
    // Every agent and stream listens.
    setMaxListeners(0, ending.signal);
    let early: { error: unknown } | undefined;
    const loaded = await this.#load((error) => {
      early ??= { error };
      if (this.#run?.ending !== ending) return;
      if (this.#clock.steady() - startedAt > healthyMs) this.#failures = 0;
      this.#restart(error);
    });
    if (early) {
      await loaded.unload();
      throw early.error;
    }
    this.#run = { ...loaded, ending };
  }

  #restart(error: unknown): void {
    const pauseMs = backOff(++this.#failures, restartRange, Math.random());
    this.#note(`reloading from the disk in ${pauseMs} ms`, error);
    const outage = new GrigriError("unavailable", "the controller is reloading after a storage failure", {
      detail: describeError(error),
      hint: "check the free space on its disk, then try again",
    });
    this.#transition = this.#end(outage).then(() => {
      if (this.#stopped) return;
      this.#cancelRestart = this.#clock.after(pauseMs, () => {
        this.#transition = this.#begin().catch((failure) => this.#restart(failure));
      });
    });
  }

  async #end(outage: GrigriError): Promise<void> {
    const run = this.#run;
    this.#run = undefined;
    this.#outage = outage;
    run?.ending.abort(outage);
    await run?.unload().catch((error) => this.#note("cannot stop cleanly", error));
  }
}
