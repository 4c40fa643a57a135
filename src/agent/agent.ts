/** The agent's logic: it does what its latest assignment says, one hook at a time, with tasks beside them. */
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import { same } from "../base/records.ts";
import type { AgentSeed, Assignment, HookRun, Outcome } from "../protocol/agent.ts";
import { BootWait } from "./boot-wait.ts";
import { Configuration } from "./configuration.ts";
import { Departure } from "./departure.ts";
import type { Services } from "./execution.ts";
import { inTurn } from "./in-turn.ts";
import { type ExecCall, type ExecResult, jujuExec } from "./juju-exec.ts";
import { ControllerLink } from "./link.ts";
import { AgentLog } from "./log.ts";
import type { AgentPorts, Note, RunRecord } from "./ports.ts";
import { failure, runHook } from "./run-hook.ts";
import { Tasks } from "./tasks.ts";

export interface Agent {
  /** Hangs up, and kills a running hook or task, which the next agent reports as interrupted. */
  stop(): void;
  exec(call: ExecCall): Promise<ExecResult>;
}

export function startAgent(seed: AgentSeed, ports: AgentPorts): Agent {
  return new MachineAgent(seed, inTurn(ports));
}

class MachineAgent implements Agent {
  readonly #services: Services;
  readonly #tasks: Tasks;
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
  #errands = 0;
  /** Steps are chained on this, so a run is dead before its folder goes or the next one begins. */
  #steps: Promise<void> = Promise.resolve();

  constructor(seed: AgentSeed, ports: AgentPorts) {
    this.#ports = ports;
    this.#record = ports.saved.readRun();
    this.#log = new AgentLog(seed.machine, ports, (batch) => this.#link.call("log", batch));
    this.#boot = new BootWait(ports, this.#log);
    const note: Note = (level, message) => this.#log.note(level, message);
    this.#configuration = new Configuration(ports, this.#boot, note);
    const departure = new Departure(ports.clock, () => {
      this.stop();
      ports.end?.();
    });
    this.#link = new ControllerLink(seed, ports, {
      assigned: (assignment) => departure.unlessBegun(() => this.#assign(assignment)),
      dismissed: () => departure.dismiss(),
      errand: async (errand, request) => {
        if (errand === "clock") return ports.clock.now();
        const run = (): Promise<unknown> => {
          this.#errands++;
          return ports.errand(errand, request, note).finally(() => this.#errands--);
        };
        if (errand === "uninstall") {
          this.#configuration.stop();
          return departure.begin(run);
        }
        // It may need the proxies, or apt's lock.
        await this.#configuration.ready;
        if (departure.hasBegun) throw new GrigriError("unavailable", "this agent is being taken off its host");
        return errand === "upgrade" ? this.#upgrade(seed, request) : run();
      },
      note: (level, message) => this.#log.noteLocally(level, message),
    });
    this.#log.resume();
    this.#services = { model: seed.model, ports, link: this.#link, log: this.#log, boot: this.#boot };
    this.#tasks = new Tasks(this.#services);
    this.#enqueue(() => this.#recover());
  }

  exec(call: ExecCall): Promise<ExecResult> {
    return jujuExec(call, { units: this.#assignment?.units, exec: (request, gone) => this.#tasks.exec(request, gone) });
  }

  stop(): void {
    this.#assignment = undefined;
    this.#configuration.stop();
    this.#link.stop();
    this.#log.stop();
    this.#tasks.stop();
    this.#running?.cancel.abort();
  }

  #assign(assignment: Assignment): void {
    this.#assignment = assignment;
    const { controllers } = assignment;
    if (controllers) this.#enqueue(async () => this.#ports.learn?.(controllers));
    this.#configuration.want(assignment.settings);
    if (this.#running?.id !== assignment.run?.id) this.#running?.cancel.abort();
    const tasksGone = this.#tasks.keepOnly(assignment);
    this.#enqueue(async () => void (await tasksGone));
    this.#enqueue(() => this.#dropDepartedStorage());
    this.#enqueue(() => this.#removeDepartedUnits());
    this.#tasks.start(assignment.tasks ?? [], this.#steps);
    this.#enqueue(() => this.#runAssignedHook());
    if (assignment.reboot !== undefined) this.#enqueue(() => this.#reboot());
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

  /** The download runs beside hooks. The restart is a step, and so falls between two of them. */
  async #upgrade({ machine, model }: AgentSeed, sha256: unknown): Promise<void> {
    const { program } = this.#ports;
    if (!program || typeof sha256 !== "string" || !/^[0-9a-f]{64}$/.test(sha256))
      throw new GrigriError("unsupported", "this agent cannot take that upgrade");
    await program.fetch(sha256, `machine-${machine}@${model}:${this.#link.credential}`);
    const restarted = this.#steps.then(() => {
      const assignment = this.#assignment;
      // A task runs at most once, so a restart would fail it.
      if (!assignment || assignment.tasks?.length || this.#errands > 0)
        throw new GrigriError("unavailable", "this agent is busy");
      program.choose(sha256);
      this.#log.note("INFO", `restarting, to upgrade to agent ${sha256.slice(0, 12)}`);
      this.#log.flush();
      this.stop();
      program.restart();
    });
    this.#steps = restarted.catch(() => {});
    return restarted;
  }

  async #reboot(): Promise<void> {
    for (let failures = 1; this.#assignment?.reboot === this.#ports.facts().boot; failures++) {
      if (failures === 1) this.#log.note("INFO", "rebooting, as a charm has asked");
      this.#log.flush();
      try {
        await this.#ports.reboot();
        this.stop();
      } catch (error) {
        if (failures === 1) this.#log.note("ERROR", `cannot reboot: ${describeError(error)}; trying again`);
        await this.#link.pause(failures);
      }
    }
  }

  async #dropDepartedStorage(): Promise<void> {
    if (this.#assignment?.keepsAll) return;
    const { storage, run } = this.#assignment ?? {};
    if (storage === undefined) return;
    const kept = [...storage, ...(run?.storage ?? []).map(({ id }) => id)];
    await this.#ports.storage.keepOnly(kept, (level, message) => this.#log.note(level, message));
  }

  async #removeDepartedUnits(): Promise<void> {
    if (this.#assignment?.keepsAll) return;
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
    const outcome = await runHook(run, this.#services, cancel.signal);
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
