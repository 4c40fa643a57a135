/** The agent's logic: it does what its latest assignment says, one thing at a time. */
import { describeError, hasCode } from "../base/errors.ts";
import { same } from "../base/records.ts";
import type { AgentSeed, Assignment, HookRun, Outcome } from "../protocol/agent.ts";
import { BootWait } from "./boot-wait.ts";
import { Configuration } from "./configuration.ts";
import { execute, failure } from "./execution.ts";
import { ControllerLink } from "./link.ts";
import { AgentLog } from "./log.ts";
import type { AgentPorts, Note, RunRecord } from "./ports.ts";

export interface Agent {
  /** Hangs up, and kills a running hook, which the next agent reports as interrupted. */
  stop(): void;
}

export function startAgent(seed: AgentSeed, ports: AgentPorts): Agent {
  return new MachineAgent(seed, ports);
}

class MachineAgent implements Agent {
  readonly #model: string;
  readonly #ports: AgentPorts;
  readonly #link: ControllerLink;
  readonly #log: AgentLog;
  readonly #boot: BootWait;
  readonly #configuration: Configuration;
  #assignment: Assignment | undefined;
  #record: RunRecord | undefined;
  #running: { readonly id: number; readonly cancel: AbortController } | undefined;
  #reportedRun: number | undefined;
  #keptUnits: readonly string[] | undefined;
  /** Steps are chained on this, so a run is dead before its folder goes or the next one begins. */
  #steps: Promise<void> = Promise.resolve();

  constructor(seed: AgentSeed, ports: AgentPorts) {
    this.#model = seed.model;
    this.#ports = ports;
    this.#record = ports.saved.readRun();
    this.#log = new AgentLog(seed.machine, ports, (entries) => this.#link.call("log", { entries }));
    this.#boot = new BootWait(ports, this.#log);
    const note: Note = (level, message) => this.#log.note(level, message);
    this.#configuration = new Configuration(ports, this.#boot, note);
    this.#link = new ControllerLink(seed, ports, {
      assigned: (assignment) => this.#assign(assignment),
      errand: async (errand, request) => {
        // Nothing may be written back after an uninstall. Other errands may need the proxies, or apt's lock.
        if (errand === "uninstall") this.#configuration.stop();
        else await this.#configuration.ready;
        return ports.errand(errand, request, note);
      },
      note: (level, message) => this.#log.noteLocally(level, message),
    });
    this.#enqueue(() => this.#recover());
  }

  stop(): void {
    this.#assignment = undefined;
    this.#configuration.stop();
    this.#link.stop();
    this.#log.stop();
    this.#running?.cancel.abort();
  }

  #assign(assignment: Assignment): void {
    this.#assignment = assignment;
    this.#configuration.want(assignment.settings);
    if (this.#running?.id !== assignment.run?.id) this.#running?.cancel.abort();
    this.#enqueue(() => this.#dropDepartedStorage());
    this.#enqueue(() => this.#removeDepartedUnits());
    this.#enqueue(() => this.#runAssignedHook());
  }

  #enqueue(step: () => Promise<void>): void {
    this.#steps = this.#steps.then(step).catch((error) => this.#log.note("ERROR", describeError(error)));
  }

  async #recover(): Promise<void> {
    const record = this.#record;
    if (record === undefined || "outcome" in record) return;
    this.#log.note("WARNING", `the agent stopped during run ${record.id}; ending what is left of it`);
    try {
      await this.#ports.runner.kill(record.processes);
    } finally {
      this.#saveOutcome(record.id, { kind: "interrupted" });
    }
  }

  async #dropDepartedStorage(): Promise<void> {
    const { storage, run } = this.#assignment ?? {};
    if (storage === undefined) return;
    const kept = [...storage, ...(run?.storage ?? []).map(({ id }) => id)];
    await this.#ports.storage.keepOnly(kept, (level, message) => this.#log.note(level, message));
  }

  async #removeDepartedUnits(): Promise<void> {
    const units = this.#assignment?.units;
    if (units === undefined || same(units, this.#keptUnits)) return;
    this.#keptUnits = undefined;
    await this.#ports.runner.keepOnly(units);
    this.#keptUnits = units;
  }

  async #runAssignedHook(): Promise<void> {
    const run = this.#assignment?.run;
    if (!run || run.id === this.#reportedRun) return;
    const saved = this.#record?.id === run.id && "outcome" in this.#record ? this.#record.outcome : undefined;
    const outcome = saved ?? (await this.#execute(run));
    if (outcome.kind === "completed" && run.release?.length && this.#assignment !== undefined) {
      // Not before the outcome is saved: a crash would have the hook run again, on data that is half gone.
      await this.#ports.storage.discard(run.release).catch((error) => this.#log.note("ERROR", describeError(error)));
    }
    this.#reportedRun = run.id;
    // The channel keeps order, so whoever sees the hook finish can already read its output.
    this.#log.flush();
    void this.#report(run.id, outcome);
  }

  async #execute(run: HookRun): Promise<Outcome> {
    const cancel = new AbortController();
    this.#running = { id: run.id, cancel };
    const services = { model: this.#model, ports: this.#ports, link: this.#link, log: this.#log, boot: this.#boot };
    const outcome = await execute(run, { ...services, signal: cancel.signal });
    this.#running = undefined;
    // A stopped agent writes nothing: its successor may already own the files.
    if (this.#assignment !== undefined) this.#saveOutcome(run.id, outcome);
    return outcome;
  }

  #saveOutcome(id: number, outcome: Outcome): void {
    this.#record = { version: 1, id, outcome };
    try {
      this.#ports.saved.writeRun(this.#record);
    } catch (error) {
      // The controller can still be told. Only a restart before then would make the run count as interrupted.
      this.#log.note("WARNING", `cannot save the result of run ${id}: ${describeError(error)}`);
    }
  }

  async #report(run: number, result: Outcome): Promise<void> {
    let outcome = result;
    for (let failures = 1; ; failures++) {
      try {
        await this.#link.call("finish", { run, outcome });
        return;
      } catch (error) {
        if (outcome.kind === "completed" && hasCode(error, "invalid", "too-large", "unauthorized")) {
          outcome = failure(`cannot commit the hook's changes: ${describeError(error)}`);
        }
        if (failures === 1) this.#log.note("WARNING", `cannot report run ${run}: ${describeError(error)}`);
        await this.#link.pause(failures);
        if (this.#assignment?.run?.id !== run) return;
      }
    }
  }
}
