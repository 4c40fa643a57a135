/** Runs hooks and tasks as real processes. */
import { closeSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import { hookName } from "../../base/hooks.ts";
import type { Strings } from "../../base/records.ts";
import { execAction } from "../../base/tasks.ts";
import type { AgentSeed, HookRun, TaskRun } from "../../protocol/agent.ts";
import type { HookHost, HookRunner, TaskExit } from "../ports.ts";
import type { Download } from "./archives.ts";
import { searchPath } from "./commands.ts";
import { asHook } from "./containers/turns.ts";
import { DebugSessions } from "./debugging.ts";
import type { Dial } from "./dial.ts";
import { hookEnvironment, taskEnvironment } from "./environment.ts";
import { diagnose, findHookFile, findProgram } from "./hook-file.ts";
import { type Ending, Launcher } from "./launch.ts";
import type { Layout } from "./layout.ts";
import type { OutputPipe, OutputPipes } from "./output-pipes.ts";
import { killGroup, nameGroup } from "./process-group.ts";
import { fetchResource } from "./resources.ts";
import { withSpareRoom } from "./spare-room.ts";
import { TaskOutput } from "./task-output.ts";
import type { ToolServer } from "./tool-server.ts";
import { flushFileSystems, keepOnlyUnits, prepareUnit } from "./unit-folders.ts";

interface Parts {
  readonly seed: AgentSeed;
  readonly layout: Layout;
  readonly dial: Dial;
  readonly pipes: OutputPipes;
  readonly tools: ToolServer;
  readonly sessions: DebugSessions;
  readonly launcher: Launcher;
}

export function processRunner(given: Omit<Parts, "sessions" | "launcher">): HookRunner {
  const { seed, layout, dial, tools } = given;
  const sessions = new DebugSessions(join(layout.own, "debug.sock"), tools);
  const parts = { ...given, sessions, launcher: new Launcher(findProgram("perl", searchPath(layout))) };
  const download = ({ credential, signal }: Parameters<HookRunner["prepare"]>[1]): Download => ({
    dial,
    signal,
    auth: `machine-${seed.machine}@${seed.model}:${credential}`,
  });
  return {
    prepare: (run, how) => prepareUnit(layout, run, download(how)),
    fetchResource: (run, file, how) => fetchResource(layout, run.unit, file, download(how)),
    keepOnly: (units) => keepOnlyUnits(layout, units),
    run: (run, host) => asHook(() => runHook(run, host, parts)),
    runTask: (task, host) => (task.locks ? asHook(() => runTask(task, host, parts)) : runTask(task, host, parts)),
    kill: killGroup,
    flush({ unit, storage = [] }) {
      const mounted = storage.filter(({ kind }) => kind === "filesystem").map(({ location }) => location);
      return flushFileSystems(layout.root, layout.charm(unit), ...mounted);
    },
  };
}

async function runHook(run: HookRun, host: HookHost, parts: Parts): Promise<void> {
  const { seed, layout } = parts;
  const cwd = layout.charm(run.unit);
  const name = hookName(run.hook);
  const file = findHookFile(cwd, name);
  const env = hookEnvironment(run, host.context, seed, layout);
  const debugged = await parts.sessions.offer({ unit: run.unit, name, cwd, file, env }, host);
  if (debugged) throw new GrigriError("hook-failed", `exit status ${debugged}`);
  if (debugged === 0 || file === undefined) return;
  const { code, ending } = await runProgram({ argv: [join(cwd, file)], cwd, env, logs: true }, host, parts);
  if (code !== 0) throw new GrigriError("hook-failed", ending, { detail: diagnose(cwd, file, searchPath(layout)) });
}

async function runTask(task: TaskRun, host: HookHost, parts: Parts): Promise<TaskExit> {
  const { seed, layout } = parts;
  const cwd = task.context ? layout.charm(task.context.unit) : layout.root;
  const [stdout, stderr] = [new TaskOutput(), new TaskOutput()];
  const common = { cwd, env: taskEnvironment(task, host.context, seed, layout), copies: { stdout, stderr } };
  const output = (): TaskExit["output"] => ({ ...stdout.end("stdout"), ...stderr.end("stderr") });
  if (task.action === execAction) {
    // A file, so that no password in the command shows in the list of processes.
    const script = join(layout.own, "tasks", `${task.id}.sh`);
    withSpareRoom(layout.own, () => writeFileSync(script, `${task.params.command}\n`, { mode: 0o600 }));
    const argv = [findProgram("bash", searchPath(layout)) ?? "/bin/sh", script];
    const exit = await runProgram({ ...common, argv, logs: false }, host, parts).finally(() =>
      rmSync(script, { force: true }),
    );
    return { ...exit, output: output() };
  }
  const file = findHookFile(cwd, task.action, "actions");
  const caught = { unit: task.context?.unit ?? "", name: task.action, cwd, file, env: common.env };
  const debugged = await parts.sessions.offer(caught, host);
  if (debugged !== undefined) return { code: debugged, ending: `exit status ${debugged}`, output: output() };
  if (file === undefined) throw new GrigriError("not-found", `action not implemented on unit "${task.context?.unit}"`);
  const { code, ending } = await runProgram({ ...common, argv: [join(cwd, file)], logs: true }, host, parts);
  const cause = code === 0 ? undefined : diagnose(cwd, file, searchPath(layout));
  return { code, ending: cause ? `${ending}: ${cause}` : ending, output: output() };
}

type Program = Readonly<{
  argv: readonly string[];
  cwd: string;
  env: Strings;
  /** Whether its output goes to the host, a line at a time. */
  logs: boolean;
  copies?: Readonly<Record<"stdout" | "stderr", TaskOutput>>;
}>;

/** Programs start side by side, and must not take each other's reserved pipes. */
let reserving: Promise<unknown> = Promise.resolve();

async function runProgram(
  { argv, cwd, env, logs, copies }: Program,
  host: HookHost,
  { pipes, tools, launcher }: Parts,
): Promise<Ending> {
  const open = (stream: "stdout" | "stderr"): OutputPipe =>
    pipes.open(
      (line) => logs && host.output(stream, line),
      (chunk) => copies?.[stream].push(chunk),
    );
  const opening = reserving.then(() => pipes.reserve(2)).then(() => [open("stdout"), open("stderr")] as const);
  reserving = opening.catch(() => {});
  const outputs = await opening;
  const stopServing = tools.serve(host);
  try {
    return await launcher.run({ argv, cwd, env, outputs, record: (pid) => host.started(nameGroup(pid, host.context)) });
  } finally {
    stopServing();
    for (const { writeEnd } of outputs) closeSync(writeEnd);
    for (const output of outputs) output.drain();
  }
}
