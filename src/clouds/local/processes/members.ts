/** Finds and ends the processes of a machine that has no namespace to hold them. */
import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { endProcess, identify, isRunning, type ProcessId } from "../../../host/processes.ts";
import { kill, unkillable } from "../launch.ts";

const killPatienceMs = 30_000;

interface Row {
  readonly pid: number;
  readonly parent: number;
  readonly marked: boolean;
}

/**
 * A member is the supervisor, a process with this machine's root in its environment, or a descendant of either.
 * A working folder proves nothing: a user's shell may have the same.
 */
export async function endMembers(root: string, supervisor: ProcessId, graceMs: number): Promise<void> {
  const members = new Map([[supervisor.pid, supervisor]]);
  const asked = new Set([supervisor.pid]);
  const graceEnd = performance.now() + graceMs;
  // It stops restarting the agent, but stays to adopt orphans until the last has gone.
  await endProcess(supervisor, "SIGTERM", 0);
  for (let quietScans = 0; quietScans < 2; ) {
    await refresh(members, `GRIGRI_MACHINE_ROOT=${root}`);
    const others = [...members.values()].filter(({ pid }) => pid !== supervisor.pid);
    // A scan can miss a process that forks and exits meanwhile, so one quiet scan is not enough.
    quietScans = others.length === 0 ? quietScans + 1 : 0;
    const overdueMs = performance.now() - graceEnd;
    if (others[0] && overdueMs > killPatienceMs) throw unkillable(others[0], root);
    const due = others.filter(({ pid }) => overdueMs >= 0 || !asked.has(pid));
    for (const { pid } of due) asked.add(pid);
    await Promise.all(due.map((member) => endProcess(member, overdueMs >= 0 ? "SIGKILL" : "SIGTERM", 0)));
    if (others.length > 0) await pause(20);
  }
  await kill(supervisor, root);
}

/** Members stay members when their parent dies. */
async function refresh(members: Map<number, ProcessId>, marker: string): Promise<void> {
  const rows = await (process.platform === "linux" ? readProc(marker) : readPs(marker));
  for (const member of members.values()) if (!isRunning(member)) members.delete(member.pid);
  for (let known = -1; known !== members.size; ) {
    known = members.size;
    for (const { pid, parent, marked } of rows) {
      if (pid === process.pid || members.has(pid) || !(marked || members.has(parent))) continue;
      const id = identify(pid);
      if (id) members.set(pid, id);
    }
  }
}

async function readProc(marker: string): Promise<Row[]> {
  // A process may end while we read, and another user's environment is closed to us.
  const read = (pid: string, file: string): Promise<string> => readFile(`/proc/${pid}/${file}`, "utf8").catch(() => "");
  const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  return Promise.all(
    pids.map(async (pid) => {
      const stat = await read(pid, "stat");
      const parent = Number(stat.slice(stat.lastIndexOf(")") + 2).split(" ")[1]);
      return { pid: Number(pid), parent, marked: (await read(pid, "environ")).split("\0").includes(marker) };
    }),
  );
}

/** For macOS, whose `ps -E` prints the environment after the command. */
async function readPs(marker: string): Promise<Row[]> {
  const options = { maxBuffer: 2 ** 28, timeout: killPatienceMs };
  const { stdout } = await promisify(execFile)("/bin/ps", ["-axEww", "-o", "pid=,ppid=,command="], options);
  return stdout.split("\n").flatMap((line) => {
    const [, pid, parent] = /^\s*(\d+)\s+(\d+) /.exec(line) ?? [];
    return pid ? [{ pid: Number(pid), parent: Number(parent), marked: `${line} `.includes(` ${marker} `) }] : [];
  });
}
