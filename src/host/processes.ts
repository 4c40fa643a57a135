/** Names a process in a way that survives our own restart, so that a reused PID is never signalled. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

export interface ProcessId {
  readonly pid: number;
  /** When, and in which boot, it started. */
  readonly birth: string;
}

/** Undefined if there is no such process, or only its corpse. */
export function identify(pid: number): ProcessId | undefined {
  try {
    if (process.platform !== "linux") {
      const options = { encoding: "utf8", env: { PATH: "/bin:/usr/bin", TZ: "UTC" } } as const;
      const [state = "Z", ...started] = execFileSync("ps", ["-o", "stat=,lstart=", "-p", `${pid}`], options)
        .trim()
        .split(/\s+/);
      return state.startsWith("Z") ? undefined : { pid, birth: started.join(" ") };
    }
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    // A corpse with threads left is still closing its files, and holds its locks and ports.
    if (fields[0] === "Z" && fields[17] === "1") return undefined;
    return { pid, birth: `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${fields[19]}` };
  } catch {
    return undefined;
  }
}

export function isRunning(id: ProcessId): boolean {
  return identify(id.pid)?.birth === id.birth;
}

/** Sends the signal and resolves to whether the process ended in time. */
export async function endProcess(id: ProcessId, signal: NodeJS.Signals | number, timeoutMs: number): Promise<boolean> {
  try {
    if (isRunning(id)) process.kill(id.pid, signal);
  } catch {
    // It ended by itself meanwhile, or is not ours to signal; the loop below tells which.
  }
  const deadline = performance.now() + timeoutMs;
  while (isRunning(id)) {
    if (performance.now() > deadline) return false;
    await pause(10);
  }
  return true;
}
