/** Runs hooks as real processes. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync } from "node:fs";
import { join } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import { hookName } from "../../base/hooks.ts";
import type { AgentSeed, HookRun } from "../../protocol/agent.ts";
import type { HookHost, HookRunner } from "../ports.ts";
import type { Download } from "./archives.ts";
import { searchPath } from "./commands.ts";
import { asHook } from "./containers/turns.ts";
import type { Dial } from "./dial.ts";
import { hookEnvironment } from "./environment.ts";
import { diagnose, findHookFile } from "./hook-file.ts";
import type { Layout } from "./layout.ts";
import type { OutputPipes } from "./output-pipes.ts";
import { killGroup, nameGroup } from "./process-group.ts";
import { fetchResource } from "./resources.ts";
import type { ToolServer } from "./tool-server.ts";
import { flushFileSystems, keepOnlyUnits, prepareUnit } from "./unit-folders.ts";

/**
 * Holds the hook back until its process group is on record. If the agent dies before that, `read` meets the end of its
 * input and the hook never runs, so no hook is ever left running unknown to the next agent.
 */
const gate = 'read -r released && exec "$1" </dev/null';

interface Parts {
  readonly seed: AgentSeed;
  readonly layout: Layout;
  readonly dial: Dial;
  readonly pipes: OutputPipes;
  readonly tools: ToolServer;
}

export function processRunner(parts: Parts): HookRunner {
  const { seed, layout, dial } = parts;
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
    kill: killGroup,
    flush({ unit, storage = [] }) {
      const mounted = storage.filter(({ kind }) => kind === "filesystem").map(({ location }) => location);
      return flushFileSystems(layout.root, layout.charm(unit), ...mounted);
    },
  };
}

async function runHook(run: HookRun, host: HookHost, { seed, layout, pipes, tools }: Parts): Promise<void> {
  const charm = layout.charm(run.unit);
  const file = findHookFile(charm, hookName(run.hook));
  if (file === undefined) return;
  await pipes.reserve(2);
  const outputs = (["stdout", "stderr"] as const).map((stream) => pipes.open((line) => host.output(stream, line)));
  let child: ChildProcess;
  try {
    child = spawn("/bin/sh", ["-c", gate, "sh", join(charm, file)], {
      cwd: charm,
      env: hookEnvironment(run, host.context, seed, layout),
      stdio: ["pipe", ...outputs.map(({ writeEnd }) => writeEnd)],
      detached: true,
    });
  } finally {
    for (const { writeEnd } of outputs) closeSync(writeEnd);
  }
  const stopServing = tools.serve(host);
  try {
    release(child, host);
    const [status, signal] = await once(child, "exit");
    if (status === 0) return;
    const ending = signal ? `killed by ${signal}` : `exit status ${status}`;
    throw new GrigriError("hook-failed", ending, { detail: diagnose(charm, file, searchPath(layout)) });
  } finally {
    stopServing();
    for (const output of outputs) output.drain();
  }
}

function release({ pid, stdin }: ChildProcess, host: HookHost): void {
  // Without a pid the spawn has failed, which the child is about to report.
  if (pid === undefined || stdin === null) return;
  // A gate that was killed is reported by its exit.
  stdin.on("error", () => {});
  try {
    host.started(nameGroup(pid, host.context));
    stdin.write("\n");
  } finally {
    stdin.end();
  }
}
