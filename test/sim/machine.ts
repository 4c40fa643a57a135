/** What runs on a simulated instance: the real agent, over a disk that outlives it. */

import { type Agent, startAgent } from "../../src/agent/agent.ts";
import type {
  AgentPorts,
  HookHost,
  HookRunner,
  Identity,
  RunRecord,
  TaskExit,
  TaskRecord,
} from "../../src/agent/ports.ts";
import { hookName } from "../../src/base/hooks.ts";
import type { Channel } from "../../src/base/ports.ts";
import type { StorageContext } from "../../src/base/volumes.ts";
import type { AgentSeed, HookRun, TaskRun } from "../../src/protocol/agent.ts";
import { runCharm } from "./charm.ts";
import type { SimInstance } from "./cloud.ts";
import { UnitMemory } from "./memory.ts";
import { Process, type Scheduler } from "./scheduler.ts";
import type { SimVolume } from "./volumes.ts";

export interface Surroundings {
  readonly scheduler: Scheduler;
  /** The chance that a hook fails, and a fraction of that, that it hangs. At 1, each fails and none hangs. */
  hookTrouble(): number;
  /** Runs in place of the simulated charm, and of its check of the order of hooks. To reject is to fail. */
  script: ((run: HookRun, host: HookHost) => Promise<void>) | undefined;
  dial(from: Process): Channel | undefined;
  volume(serial: string): SimVolume | undefined;
  /** Whether hooks of this unit may have been skipped, so that their order proves nothing. */
  mayHaveSkipped(model: string, unit: string): boolean;
  /** Models whose charms use secrets and ask for reboots. */
  readonly lively: Set<string>;
  /** Models in which a user has forced a charm on units in error. */
  readonly forcing: Set<string>;
  /** Of `<model> <run id>`. Nothing that they wrote may be stored. */
  readonly failedRuns: Set<string>;
}

export class SimMachine {
  readonly seed: AgentSeed;
  readonly units = new Map<string, UnitMemory>();
  /** The id of each task that has begun here, in order. */
  readonly tasksBegun: number[] = [];
  hasRunHook = false;
  isUninstalled = false;
  hasEnded = false;
  agent: Process | undefined;
  /** What `juju-exec` calls. */
  exec: Agent["exec"] | undefined;

  readonly #instance: SimInstance;
  readonly #around: Surroundings;
  #identity: Identity | undefined;
  #run: RunRecord | undefined;
  readonly #tasks = new Map<number, TaskRecord>();
  /** By their processes' name. */
  readonly #runningTasks = new Map<string, { task: TaskRun; kill(): void }>();
  /** The unit whose hook is running. */
  #hookOf = "";
  #boots = 0;
  /** Ends the hook that is running. */
  #kill: (() => void) | undefined;

  constructor(instance: SimInstance, seed: string, around: Surroundings) {
    this.#instance = instance;
    this.#around = around;
    this.seed = JSON.parse(seed);
  }

  boot(): void {
    this.#boots++;
    this.#startAgentIn(this.#around.scheduler.chance.between(200, 3000));
  }

  halt(): void {
    this.#boots++;
    this.#kill = undefined;
    this.#runningTasks.clear();
    // The record of a run is not flushed, so a power cut can lose it.
    if (this.#around.scheduler.chance.happens(0.5)) this.#run = undefined;
    this.agent?.crash();
  }

  /** Ends a hook that hangs, as an operator would. */
  unstick(): void {
    this.#kill?.();
  }

  #startAgentIn(ms: number): void {
    const { scheduler } = this.#around;
    const boot = this.#boots;
    scheduler.after(ms, () => {
      if (boot !== this.#boots || this.#instance.state !== "running" || this.isUninstalled) return;
      this.agent = new Process(scheduler, `agent on ${this.#instance.name}`);
      this.agent.onCrash(() => this.#startAgentIn(500));
      const started = startAgent(this.seed, this.#ports(this.agent));
      this.exec = (call) => started.exec(call);
    });
  }

  #ports(agent: Process): AgentPorts {
    const { scheduler, dial } = this.#around;
    const { address, name } = this.#instance;
    return {
      clock: agent.clock,
      random: scheduler.chance,
      errand: async (errand) => {
        if (errand !== "uninstall") return;
        this.isUninstalled = true;
        await new Promise<void>((resolve) => agent.clock.after(200, resolve));
      },
      end: () => {
        this.hasEnded = true;
        this.halt();
      },
      connect: () =>
        new Promise((resolve, reject) => {
          agent.clock.after(2, () => {
            const channel = dial(agent);
            if (channel) resolve(channel);
            else reject(new Error("connection refused"));
          });
        }),
      facts: () => ({
        boot: `${name} ${this.#boots}`,
        hostname: name,
        cores: 1,
        memory: 512,
        interfaces: [
          { name: "eth0", mac: "", address, cidr: "10.0.0.0/16" },
          { name: "eth1", mac: "", address: address.replace("10.0", "10.1"), cidr: "10.1.0.0/16" },
        ],
      }),
      reboot: async () => {
        agent.clock.after(20, () => {
          this.halt();
          this.boot();
        });
      },
      saved: {
        readIdentity: () => this.#identity,
        writeIdentity: (identity) => {
          if (agent.crosses()) this.#identity = identity;
        },
        readRun: () => this.#run,
        writeRun: (record) => {
          if (agent.crosses()) this.#run = record;
        },
        readTasks: () => [...this.#tasks.values()],
        writeTask: (record) => {
          if (agent.crosses()) this.#tasks.set(record.id, record);
        },
        dropTask: (id) => {
          if (agent.crosses()) this.#tasks.delete(id);
        },
      },
      runner: this.#runner(agent),
      storage: {
        prepare: async (wanted) => wanted.map((each) => this.#mount(each)),
        release: async () => {},
        discard: async () => {},
        keepOnly: async () => {},
      },
      log() {},
    };
  }

  #mount(storage: StorageContext): StorageContext {
    if (storage.source.provider !== "volume") return storage;
    const volume = this.#around.volume(storage.source.serial ?? "");
    if (volume?.attachedTo !== this.#instance.id) throw new Error(`the disk of ${storage.id} is not there`);
    if (volume.mark && volume.mark.storage !== storage.id)
      this.#around.scheduler.violate(`${storage.id} was given the volume of ${volume.mark.storage}`);
    volume.holdsData = true;
    return storage;
  }

  #runner(agent: Process): HookRunner {
    const { scheduler, hookTrouble, failedRuns } = this.#around;
    const { chance } = scheduler;
    return {
      prepare: async () => {},
      fetchResource: async (_, { name }) => `/resources/${name}`,
      flush: async () => {},
      keepOnly: async (units) => {
        if (agent.alive) for (const unit of this.units.keys()) if (!units.includes(unit)) this.units.delete(unit);
      },
      kill: async (processes) => {
        if (!agent.alive) return;
        if (processes.startsWith("task")) this.#runningTasks.get(processes)?.kill();
        else this.#kill?.();
      },
      runTask: (task, host) => new Promise((resolve) => this.#runTask(agent, task, host, resolve)),
      run: (run, host) =>
        new Promise((resolve, reject) => {
          host.started(String(run.id));
          if (!agent.alive) return;
          const memory = this.#begin(run);
          const end = (error?: unknown): void => {
            if (this.#kill !== kill) return;
            this.#kill = undefined;
            if (!agent.alive) return;
            if (error) reject(error);
            else resolve();
          };
          const kill = (): void => end(new Error("killed"));
          this.#kill = kill;
          const [fails, hangs] = [
            chance.happens(hookTrouble()),
            chance.happens(hookTrouble() / 8) && hookTrouble() < 1,
          ];
          const exit = (): void => {
            if (fails) failedRuns.add(`${this.seed.model} ${run.id}`);
            else failedRuns.delete(`${this.seed.model} ${run.id}`);
            end(fails ? new Error("exit status 1") : undefined);
          };
          (this.#around.script ?? runCharm)(run, host, memory, this.#around.lively.has(this.seed.model)).then(
            () => hangs || agent.clock.after(chance.between(1, 80), () => this.#kill === kill && exit()),
            end,
          );
        }),
    };
  }

  /** A task runs the script if there is one, and then takes `sleep` ms, or as a command, as many as `sleep N` says. */
  #runTask(agent: Process, task: TaskRun, host: HookHost, resolve: (exit: TaskExit) => void): void {
    const { scheduler, script } = this.#around;
    const processes = `task ${task.id}`;
    host.started(processes);
    if (!agent.alive) return;
    scheduler.note(`task: ${task.task} ${task.action} on ${task.context?.unit ?? this.seed.machine}`);
    if (this.tasksBegun.includes(task.task)) scheduler.violate(`task ${task.task} began twice`);
    const isBesideHook = this.#kill && (task.locks || this.#hookOf === task.context?.unit);
    if (isBesideHook || this.#isTaken(task.locks, task.context?.unit))
      scheduler.violate(`task ${task.task} began while its unit or the machine lock was taken`);
    this.tasksBegun.push(task.task);
    const end = (code: number): void => {
      if (this.#runningTasks.delete(processes) && agent.alive)
        resolve({ code, ending: `exit status ${code}`, output: {} });
    };
    this.#runningTasks.set(processes, { task, kill: () => end(137) });
    const ms = Number(task.params.sleep ?? /^sleep (\d+)/.exec(String(task.params.command))?.[1] ?? 10);
    Promise.resolve(task.context && script?.(task.context, host)).then(
      () => agent.clock.after(ms, () => end(0)),
      () => end(1),
    );
  }

  /** Whether a task is running that something else, for this unit, should have waited for. */
  #isTaken(locks: boolean, unit: string | undefined): boolean {
    return [...this.#runningTasks.values()].some(
      ({ task }) => (locks && task.locks) || (unit !== undefined && task.context?.unit === unit),
    );
  }

  #begin(run: HookRun): UnitMemory {
    const { scheduler, mayHaveSkipped } = this.#around;
    const memory = this.units.get(run.unit) ?? new UnitMemory();
    const name = `${run.unit} ${hookName(run.hook)} ${"relation" in run.hook ? `${run.hook.relation} ${run.hook.remoteUnit ?? ""}` : ""}`;
    scheduler.note(`hook: ${name}`);
    if (this.#kill) scheduler.violate(`${name} began while another hook held the machine`);
    if (this.#isTaken(true, run.unit)) scheduler.violate(`${name} began while a task held its unit or the machine`);
    this.#hookOf = run.unit;
    const rule = this.#around.script ? undefined : memory.admit(run, this.#around.forcing.has(this.seed.model));
    if (
      run.principal &&
      !this.units.get(run.principal)?.hasRun("install") &&
      !this.#around.script &&
      !mayHaveSkipped(this.seed.model, run.unit)
    )
      scheduler.violate(`${name} is out of order: its principal installs first`);
    if (rule && !mayHaveSkipped(this.seed.model, run.unit)) scheduler.violate(`${name} is out of order: ${rule}`);
    const { hook } = run;
    const isLocal = "relation" in hook && hook.endpoint === "host" && hook.kind === "relation-joined";
    if (
      isLocal &&
      run.principal &&
      !this.units.has(hook.remoteUnit ?? "") &&
      !mayHaveSkipped(this.seed.model, run.unit)
    )
      scheduler.violate(`${name}: in container scope, a unit meets only those beside it`);
    this.units.set(run.unit, memory);
    this.hasRunHook = true;
    return memory;
  }
}
