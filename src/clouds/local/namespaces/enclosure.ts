import { spawnSync } from "node:child_process";
import { readdirSync, readlinkSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { GrigriError } from "../../../base/errors.ts";
import { endProcess, identify, isRunning, type ProcessId } from "../../../host/processes.ts";
import { systemPath } from "../host.ts";
import { kill, launch } from "../launch.ts";
import { writeScript } from "../run-file.ts";
import { asRoot } from "../user-namespace.ts";
import encloseScript from "./enclose.sh";

/** SIGRTMIN+4, which systemd takes as "power off". */
const powerOff = 38;

export interface Enclosed {
  /** Waits on the host for `init`, and takes it along if killed. The overlay is mounted until both have ended. */
  readonly keeper: ProcessId;
  /** PID 1 of the namespaces. */
  readonly init: ProcessId;
}

export interface Enclosure {
  readonly name: string;
  /** Laid out by `layOutDisk`, and holding `agent.mjs` and `seed.json`. */
  readonly folder: string;
  /** The folder to lie over, in place of the host's root. */
  readonly image?: string | undefined;
  /** For an ordinary user, a process whose user namespace it shares. */
  readonly peer?: ProcessId | undefined;
  readonly cgroup: string;
  readonly socketFolder: string;
  /** Shell text to run inside, which writes a line to descriptor 3 once it has succeeded, and its arguments. */
  readonly secondStage: readonly [string, ...string[]];
  /** Where the first stage finds its programs. */
  readonly path?: string;
  /** Called once the namespaces exist, before anything is done in them. */
  record(processes: Enclosed): void | Promise<void>;
}

let hasTimeNamespaces: boolean | undefined;

/** Starts the machine's uptime at zero, by which a charm tells that it has rebooted. Takes util-linux 2.36. */
function ownUptime(): string[] {
  const [program, ...args] = asRoot(["unshare", "--time", "true"]);
  hasTimeNamespaces ??= spawnSync(program, args, { env: { PATH: systemPath } }).status === 0;
  return hasTimeNamespaces ? ["--time", `--boottime=${-Math.floor(uptime())}`] : [];
}

/** Runs a script as PID 1 of new namespaces, over an overlay of the host's root or of an image. */
export async function enclose(spec: Enclosure): Promise<void> {
  const { name, folder } = spec;
  const [secondStage, ...args] = spec.secondStage;
  const script = writeScript(folder, "enclose.sh", encloseScript);
  writeScript(folder, "second-stage.sh", secondStage);
  const namespaces = ["--mount", "--propagation=private", "--pid", "--net", "--uts", "--ipc", "--kill-child"];
  const places = [folder, spec.image ?? "/", spec.cgroup, spec.socketFolder, process.execPath];
  await launch({
    what: name,
    command: asRoot(["unshare", ...namespaces, ...ownUptime(), "sh", script, ...places, ...args], spec.peer),
    env: { PATH: spec.path ?? systemPath },
    log: join(folder, "console.log"),
    confirms: true,
    record(keeper, pid) {
      const init = identify(Number(pid));
      if (!init) throw new GrigriError("cloud-failed", `cannot start ${name}: its first process ended at once`);
      return spec.record({ keeper, init });
    },
  });
}

/** False as soon as PID 1 begins to exit, which can be long before it is gone. */
export function isAlive({ init, keeper }: Enclosed): boolean {
  return isRunning(init) && isRunning(keeper) && mountNamespaceOf(init.pid) !== undefined;
}

/** Asks systemd to shut down, and kills it after `graceMs`. The kernel ends all other processes along with PID 1. */
export async function endEnclosed({ init, keeper }: Enclosed, name: string, graceMs: number): Promise<void> {
  const graceEnd = performance.now() + graceMs;
  // Asked again and again, because a PID 1 that has not yet set its handlers ignores signals.
  while (performance.now() < graceEnd && !(await endProcess(init, powerOff, 250))) wakeVisitors(keeper);
  if (!(await endProcess(init, "SIGKILL", 250))) wakeVisitors(keeper);
  await kill(init, name);
  // Left to end by itself, the keeper collects init's corpse. Signal 0 only waits.
  if (!(await endProcess(keeper, 0, 1000))) await kill(keeper, name);
}

/**
 * systemd suspends every process as it shuts down, and a user's `nsenter` then suspends itself along with its shell.
 * Until it wakes and collects that shell's corpse, PID 1 cannot finish exiting.
 */
function wakeVisitors(keeper: ProcessId): void {
  const namespace = mountNamespaceOf(keeper.pid);
  if (namespace === undefined || !isRunning(keeper)) return;
  for (const pid of readdirSync("/proc").map(Number)) {
    try {
      if (pid > 0 && mountNamespaceOf(pid) === namespace) process.kill(pid, "SIGCONT");
    } catch {
      // It has ended meanwhile.
    }
  }
}

function mountNamespaceOf(pid: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/ns/mnt`);
  } catch {
    return undefined;
  }
}
