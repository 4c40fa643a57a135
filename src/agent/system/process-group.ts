/** Names a hook's process group so that a later agent can kill it, and never a stranger that got the same number. */

import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../base/errors.ts";
import { identify } from "../../host/processes.ts";
import { command } from "./commands.ts";
import { processIds, procFile } from "./proc.ts";

const killTimeoutMs = 10_000;

interface Group {
  readonly leader: number;
  readonly birth: string;
  readonly context: string;
}

export function nameGroup(leader: number, context: string): string {
  return JSON.stringify({ leader, birth: identify(leader)?.birth ?? "", context } satisfies Group);
}

/** A daemon that left the group, as a service does, is not part of the run and lives on. */
export async function killGroup(name: string): Promise<void> {
  const { leader, birth, context }: Group = JSON.parse(name);
  if (identify(leader)?.birth !== birth) {
    // The hook itself has ended. What is left of its group is known by the environment that it inherited.
    const environments = await memberEnvironments(leader);
    if (!environments.some((environment) => environment.includes(`_CONTEXT_ID=${context}`))) return;
  }
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // It has just ended, or is not ours to signal; the loop below tells which.
  }
  const deadline = performance.now() + killTimeoutMs;
  while ((await memberEnvironments(leader)).length > 0) {
    if (performance.now() > deadline) throw new GrigriError("timeout", `cannot kill process group ${leader}`);
    await pause(10);
  }
}

/** One text for each live process of the group, holding its environment if that can be read. */
async function memberEnvironments(group: number): Promise<string[]> {
  if (process.platform !== "linux") {
    const lines = (await command("ps", "-axwwE", "-o", "pgid=,stat=,command=")).split("\n");
    return lines.filter((line) => new RegExp(`^\\s*${group}\\s+[^Z\\s]`).test(line));
  }
  const isMember = (pid: number): boolean => {
    const stat = procFile(pid, "stat");
    const [state, , processGroup] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state !== "Z" && Number(processGroup) === group;
  };
  return processIds()
    .filter(isMember)
    .map((pid) => procFile(pid, "environ"));
}
