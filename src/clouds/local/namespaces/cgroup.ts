/** Each machine has a cgroup2 folder, for its systemd to manage and for its limits. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../../base/errors.ts";
import { errnoOf, readIfPresent } from "../../../host/files.ts";
import { isDenied, subfolders } from "../folders.ts";
import { runProgram } from "../host.ts";
import type { MachineRecord } from "../inventory.ts";
import { asRoot } from "../user-namespace.ts";

export type Limits = Pick<MachineRecord, "mem" | "cores">;

export interface CgroupMaker {
  /** Only those whose controllers the host has already switched on: its settings are not ours to change. */
  limits(): (keyof Limits)[];
  pathOf(machineFolder: string): string;
  /** Afterwards the machine's first process, `pid`, is in the cgroup or may join it. */
  create(machineFolder: string, limits: Limits, pid: number): void | Promise<void>;
}

const cpuPeriodUs = 100_000;
const patienceMs = 10_000;

/** A hybrid host has cgroup2 one level down. */
export function cgroupRoot(): string {
  const root = ["/sys/fs/cgroup", "/sys/fs/cgroup/unified"].find(
    (folder) => readIfPresent(join(folder, "cgroup.controllers")) !== undefined,
  );
  if (root !== undefined) return root;
  throw new GrigriError("unsupported", "cgroup2 is not mounted under /sys/fs/cgroup", {
    hint: "boot the host with systemd.unified_cgroup_hierarchy=1",
  });
}

/** Follows from the machine's folder, so two controllers never share one. */
export function cgroupName(machineFolder: string): string {
  return `grigri-${createHash("sha256").update(machineFolder).digest("hex").slice(0, 16)}`;
}

/** Those that a cgroup's list of controllers can enforce. */
export function limitsIn(file: string): (keyof Limits)[] {
  const enabled = readIfPresent(file)?.trim().split(" ") ?? [];
  const controllers = { cores: "cpu", mem: "memory" };
  return (["cores", "mem"] as const).filter((key) => enabled.includes(controllers[key]));
}

/** Folders in a cgroup that is ours to write to. */
export class Cgroups implements CgroupMaker {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  static ofHost(): Cgroups {
    return new Cgroups(cgroupRoot());
  }

  limits(): (keyof Limits)[] {
    return limitsIn(join(this.#root, "cgroup.subtree_control"));
  }

  pathOf(machineFolder: string): string {
    return join(this.#root, cgroupName(machineFolder));
  }

  create(machineFolder: string, { mem, cores }: Limits): void {
    const path = this.pathOf(machineFolder);
    const enforced = this.limits();
    mkdirSync(path);
    if (mem && enforced.includes("mem")) writeFileSync(join(path, "memory.max"), `${mem}M`);
    if (cores && enforced.includes("cores")) {
      writeFileSync(join(path, "cpu.max"), `${cores * cpuPeriodUs} ${cpuPeriodUs}`);
    }
  }

  remove(machineFolder: string): Promise<void> {
    return removeCgroup(this.pathOf(machineFolder));
  }
}

/** Its processes must have ended, though the kernel may take a moment to let go of them. */
export async function removeCgroup(path: string): Promise<void> {
  for (const deadline = performance.now() + patienceMs; existsSync(path); await pause(10)) {
    try {
      return removeDepthFirst(path);
    } catch (error) {
      // The user's systemd may be removing it too.
      const mayPass = isDenied(error) || ["EBUSY", "ENOENT"].includes(errnoOf(error) ?? "");
      if (!mayPass || performance.now() > deadline) throw error;
      // The machine has given a part of it to another of its users.
      if (isDenied(error))
        await runProgram(`remove ${path}`, asRoot(["find", path, "-type", "d", "-delete"])).catch(() => undefined);
    }
  }
}

function removeDepthFirst(path: string): void {
  for (const name of subfolders(path)) removeDepthFirst(join(path, name));
  rmdirSync(path);
}
