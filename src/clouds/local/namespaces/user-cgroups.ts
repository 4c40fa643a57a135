/** Where an ordinary user's machines get their cgroups. That is decided at each boot, since a login comes and goes. */
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../../base/errors.ts";
import { runProgram } from "../host.ts";
import { isRootless } from "../user-namespace.ts";
import { type CgroupMaker, Cgroups, cgroupName, cgroupRoot, type Limits, limitsIn } from "./cgroup.ts";

const patienceMs = 30_000;
const cgroupOf = (pid: number | "self"): string =>
  /^0::(.*)$/m.exec(readFileSync(`/proc/${pid}/cgroup`, "utf8"))?.[1] ?? "";

/** Throws, with the fix, if this user can have none. */
export function findCgroups(): CgroupMaker {
  if (!isRootless()) return Cgroups.ofHost();
  const uid = process.getuid?.() ?? 0;
  const root = cgroupRoot();
  const owned = topmostOwned(root, cgroupOf("self"), uid);
  const manager = join(root, `user.slice/user-${uid}.slice/user@${uid}.service`);
  // What is under the user's systemd is for that to arrange.
  if (owned !== undefined && owned !== manager) return new Cgroups(owned);
  const bus = `/run/user/${uid}/bus`;
  if (existsSync(manager) && existsSync(bus)) return new Scopes(manager, bus);
  throw new GrigriError("unavailable", "you have no cgroup in which a machine's systemd could run", {
    hint: existsSync("/run/systemd/system")
      ? `your own systemd or its bus is not running: run "sudo apt-get install dbus-user-session && sudo loginctl enable-linger ${uid}", and log in again`
      : `this host does not run systemd, so have root give you one, and move your shell into it: ${byHand(root, uid)}`,
  });
}

function byHand(root: string, uid: number): string {
  const path = join(root, `user-${uid}`);
  return `sudo sh -c "mkdir -p ${path} && chown -R ${uid} ${path} && echo $$ >${path}/cgroup.procs"`;
}

/** A process can move between two cgroups only if its user may write to one that holds both. */
export function topmostOwned(root: string, own: string, uid: number): string | undefined {
  const names = own.split("/");
  const isOwned = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.uid === uid;
  return names
    .map((_, index) => join(root, ...names.slice(0, index + 1)))
    .find((path) => isOwned(path) && isOwned(join(path, "cgroup.procs")));
}

/** Scopes of the user's systemd, which can take in a process from a login session. Each ends with its processes. */
class Scopes implements CgroupMaker {
  readonly #manager: string;
  readonly #bus: string;
  /** systemd may still know the scope of the machine's last boot. */
  readonly #suffix = randomBytes(4).toString("hex");

  constructor(manager: string, bus: string) {
    this.#manager = manager;
    this.#bus = bus;
  }

  limits(): (keyof Limits)[] {
    return limitsIn(join(this.#manager, "cgroup.controllers"));
  }

  pathOf(machineFolder: string): string {
    return join(this.#manager, "app.slice", `${cgroupName(machineFolder)}-${this.#suffix}.scope`);
  }

  async create(machineFolder: string, { mem, cores }: Limits, pid: number): Promise<void> {
    const scope = basename(this.pathOf(machineFolder));
    const properties = [
      `PIDs au 1 ${pid}`,
      "Slice s app.slice",
      "Delegate b true",
      "CollectMode s inactive-or-failed",
      // To the machine's systemd, the usual SIGTERM means "run yourself again". This is SIGRTMIN+4, "power off".
      "KillSignal i 38",
      ...(mem ? [`MemoryMax t ${mem * 2 ** 20}`] : []),
      ...(cores ? [`CPUQuotaPerSecUSec t ${cores * 1_000_000}`] : []),
    ];
    const systemd = ["org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"];
    const unit = [scope, "fail", `${properties.length}`, ...properties.flatMap((each) => each.split(" ")), "0"];
    const call = ["call", ...systemd, "StartTransientUnit", "ssa(sv)a(sa(sv))", ...unit];
    await runProgram("get a cgroup from your systemd", ["busctl", `--address=unix:path=${this.#bus}`, ...call]);
    // The call only queues the job.
    for (const deadline = performance.now() + patienceMs; basename(cgroupOf(pid)) !== scope; await pause(5)) {
      if (performance.now() < deadline) continue;
      throw new GrigriError("cloud-failed", `your systemd has not started ${scope} in ${patienceMs / 1000} s`, {
        hint: `see "journalctl --user --unit ${scope}"`,
      });
    }
  }
}
