/** What a hook's run and a task's have in common: the unit's charm and context, the tools, and the processes. */
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import type { LogLevel } from "../base/log.ts";
import { unitTag } from "../base/names.ts";
import { cut } from "../base/text.ts";
import type { HookRun } from "../protocol/agent.ts";
import type { BootWait } from "./boot-wait.ts";
import type { ControllerLink } from "./link.ts";
import type { AgentLog } from "./log.ts";
import type { AgentPorts, HookHost } from "./ports.ts";
import { Secrets } from "./secrets.ts";
import type { RunningAction } from "./tools/actions.ts";
import { HookContext } from "./tools/context.ts";
import { callTool, staleContext } from "./tools/index.ts";

/** How much of a failed hook's output goes into its unit's status. */
const tail = { lines: 10, lineLength: 400 };

export interface Services {
  /** The model's UUID. */
  readonly model: string;
  readonly ports: AgentPorts;
  readonly link: ControllerLink;
  readonly log: AgentLog;
  readonly boot: BootWait;
}

export class Execution {
  /** Resolves when the run is no longer wanted. */
  readonly interrupted: Promise<void>;
  readonly lastLines: string[] = [];
  /** Once it has been opened. A command for the machine itself has none. */
  context: HookContext | undefined;
  readonly #services: Services;
  readonly #signal: AbortSignal;
  #processes: string | undefined;
  #over = false;

  constructor(services: Services, signal: AbortSignal) {
    this.#services = services;
    this.#signal = signal;
    this.interrupted = new Promise((resolve) => signal.addEventListener("abort", () => resolve()));
  }

  /** Makes the unit's charm and storage ready, or as ready as they are when the signal fires. */
  async open(run: HookRun, action?: RunningAction): Promise<HookContext> {
    const { model, ports, link, boot } = this.#services;
    const signal = this.#signal;
    const secrets = new Secrets(run.environment);
    const note = (level: LogLevel, message: string): void => this.write(run, level, "storage", message);
    await this.#prepare(run);
    await boot.passed(signal);
    const storage =
      run.storage?.length && !signal.aborted && (await ports.storage.prepare(run.storage, { note, signal }));
    this.context = new HookContext(storage ? { ...run, storage } : run, {
      model,
      controller: link,
      secrets,
      random: ports.random,
      clock: ports.clock,
      action,
      kill: () => this.kill(),
      fetchResource: (file) => ports.runner.fetchResource(run, file, { credential: link.credential, signal }),
      log: (level, message) => this.write(run, level, "juju-log", secrets.mask(message)),
    });
    return this.context;
  }

  /** `record` puts the processes on disk, before they may run. */
  host(name: string, record: (processes: string) => void): HookHost {
    const { context } = this;
    return {
      context: `${context?.run.unit ?? "machine"}-${name}-${this.#services.ports.random.hex(8)}`,
      started: (group) => {
        if (this.#signal.aborted) throw new GrigriError("cancelled", "the run is no longer wanted");
        record(group);
        this.#processes = group;
      },
      output: (stream, text) => {
        if (!context) return;
        const line = context.secrets.mask(text);
        this.write(context.run, stream === "stdout" ? "DEBUG" : "WARNING", name, line);
        if (line.trim() !== "" && this.lastLines.push(cut(line, tail.lineLength)) > tail.lines) this.lastLines.shift();
      },
      tool: async (tool, args, io) => {
        if (this.#over || !context) return staleContext;
        const result = await callTool(context, tool, args, io);
        // A write buffered after the hook's end is lost, so it must not look done.
        return this.#over ? staleContext : result;
      },
    };
  }

  write({ unit }: HookRun, level: LogLevel, module: string, message: string): void {
    this.#services.log.add(unitTag(unit), level, `unit.${unit}.${module}`, message);
  }

  /** From here on, its tools are refused. */
  close(): void {
    this.#over = true;
  }

  /** Never rejects. */
  async kill(): Promise<void> {
    const { ports, log } = this.#services;
    if (this.#processes === undefined) return;
    await ports.runner.kill(this.#processes).catch((error) => log.note("ERROR", describeError(error)));
  }

  async #prepare(run: HookRun): Promise<void> {
    const { ports, link, log } = this.#services;
    const signal = this.#signal;
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        return await ports.runner.prepare(run, { credential: link.credential, signal });
      } catch (error) {
        if (signal.aborted || !hasCode(error, "unreachable", "unavailable")) throw error;
        if (failures === 1) log.note("WARNING", `${describeError(error)}; trying again`);
        await Promise.race([link.pause(failures), this.interrupted]);
      }
    }
  }
}
