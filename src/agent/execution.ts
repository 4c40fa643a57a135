/** One run of one hook, from fetching its charm to its outcome. */
import { describeError, GrigriError, hasCode } from "../base/errors.ts";
import { hookName } from "../base/hooks.ts";
import { type LogLevel, longestLogMessage } from "../base/log.ts";
import { unitTag } from "../base/names.ts";
import type { HookRun, Outcome } from "../protocol/agent.ts";
import type { BootWait } from "./boot-wait.ts";
import type { ControllerLink } from "./link.ts";
import type { AgentLog } from "./log.ts";
import type { AgentPorts, HookHost, Note } from "./ports.ts";
import { Secrets } from "./secrets.ts";
import { cut } from "./text.ts";
import { HookContext } from "./tools/context.ts";
import { callTool, staleContext } from "./tools/index.ts";

/** How much of a failed hook's output goes into its unit's status. */
const tail = { lines: 10, lineLength: 400 };

interface Services {
  /** The model's UUID. */
  readonly model: string;
  readonly ports: AgentPorts;
  readonly link: ControllerLink;
  readonly log: AgentLog;
  readonly boot: BootWait;
  /** Aborted when the run is no longer wanted. */
  readonly signal: AbortSignal;
}

export function failure(detail: string): Outcome {
  return { kind: "failed", detail: cut(detail, longestLogMessage) };
}

/** Never rejects. An interrupted run's processes are gone by the time it resolves. */
export async function execute(run: HookRun, services: Services): Promise<Outcome> {
  const { ports, link, log, signal } = services;
  const name = hookName(run.hook);
  const entity = unitTag(run.unit);
  const write = (level: LogLevel, module: string, message: string): void =>
    log.add(entity, level, `unit.${run.unit}.${module}`, message);
  const note: Note = (level, message) => write(level, "storage", message);
  const secrets = new Secrets();
  const lastLines: string[] = [];
  let processes: string | undefined;
  let over = false;

  const hostFor = (context: HookContext): HookHost => ({
    context: `${run.unit}-${name}-${ports.random.hex(8)}`,
    started(group) {
      if (signal.aborted) throw new GrigriError("cancelled", "the run is no longer wanted");
      ports.saved.writeRun({ version: 1, id: run.id, processes: group });
      processes = group;
    },
    output(stream, text) {
      const line = secrets.mask(text);
      write(stream === "stdout" ? "DEBUG" : "WARNING", name, line);
      if (line.trim() !== "" && lastLines.push(cut(line, tail.lineLength)) > tail.lines) lastLines.shift();
    },
    async tool(tool, args, io) {
      if (over) return staleContext;
      const result = await callTool(context, tool, args, io);
      // A write buffered after the hook's end is lost, so it must not look done.
      return over ? staleContext : result;
    },
  });

  const interrupted = new Promise<void>((resolve) => signal.addEventListener("abort", () => resolve()));
  try {
    await prepare(run, services, interrupted);
    await services.boot.passed(signal);
    const storage =
      run.storage?.length && !signal.aborted && (await ports.storage.prepare(run.storage, { note, signal }));
    const context = new HookContext(storage ? { ...run, storage } : run, {
      model: services.model,
      controller: link,
      secrets,
      random: ports.random,
      clock: ports.clock,
      fetchResource: (file) => ports.runner.fetchResource(run, file, { credential: link.credential, signal }),
      log: (level, message) => write(level, "juju-log", secrets.mask(message)),
    });
    if (!signal.aborted) await Promise.race([ports.runner.run(context.run, hostFor(context)), interrupted]);
    over = true;
    if (!signal.aborted) {
      const writes = context.writes();
      // Other hooks run again after a power cut, or soon enough anyway. These never do.
      if (["install", "upgrade-charm", "storage-attached"].includes(run.hook.kind))
        await ports.runner.flush(context.run);
      // No hook is left that could stop a workload after `remove`, so failing it would help nobody.
      if (run.release?.length) await ports.storage.release(run.release, { note, lazily: run.hook.kind === "remove" });
      return { kind: "completed", writes };
    }
  } catch (error) {
    over = true;
    const hint = error instanceof GrigriError && error.hint ? [error.hint] : [];
    if (!signal.aborted) return failure([describeError(error), ...hint, ...lastLines].join("\n"));
  }
  if (processes !== undefined) {
    await ports.runner.kill(processes).catch((error) => log.note("ERROR", describeError(error)));
  }
  return { kind: "interrupted" };
}

async function prepare(run: HookRun, services: Services, interrupted: Promise<void>): Promise<void> {
  const { ports, link, log, signal } = services;
  for (let failures = 1; !signal.aborted; failures++) {
    try {
      return await ports.runner.prepare(run, { credential: link.credential, signal });
    } catch (error) {
      if (signal.aborted || !hasCode(error, "unreachable", "unavailable")) throw error;
      if (failures === 1) log.note("WARNING", `${describeError(error)}; trying again`);
      await Promise.race([link.pause(failures), interrupted]);
    }
  }
}
