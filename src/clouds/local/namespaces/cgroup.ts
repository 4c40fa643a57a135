/** Each machine has a cgroup2 folder, for its systemd to manage and for its limits. */
import { createHash } from "node:crypto";
import { mkdirSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { GrigriError } from "../../../base/errors.ts";
import { errnoOf, readIfPresent } from "../../../host/files.ts";
import { subfolders } from "../folders.ts";
import type { MachineRecord } from "../inventory.ts";

type Limits = Pick<MachineRecord, "mem" | "cores">;

const cpuPeriodUs = 100_000;
const patienceMs = 10_000;

export class Cgroups {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  /** A hybrid host has cgroup2 one level down. */
  static ofHost(): Cgroups {
    const root = ["/sys/fs/cgroup", "/sys/fs/cgroup/unified"].find(
      (folder) => readIfPresent(join(folder, "cgroup.controllers")) !== undefined,
    );
    if (root === undefined) throw new GrigriError("unsupported", "cgroup2 is not mounted under /sys/fs/cgroup");
    return new Cgroups(root);
  }

  /** Only those whose controllers the host has already switched on: its settings are not ours to change. */
  limits(): (keyof Limits)[] {
    const enabled = readIfPresent(join(this.#root, "cgroup.subtree_control"))?.trim().split(" ") ?? [];
    const controllers = { cores: "cpu", mem: "memory" };
    return (["cores", "mem"] as const).filter((key) => enabled.includes(controllers[key]));
  }

  /** Follows from the machine's folder, so it needs no record, and two controllers never share one. */
  pathOf(machineFolder: string): string {
    return join(this.#root, `grigri-${createHash("sha256").update(machineFolder).digest("hex").slice(0, 16)}`);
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

  /** Its processes must have ended, though the kernel may take a moment to let go of them. */
  async remove(machineFolder: string): Promise<void> {
    const deadline = performance.now() + patienceMs;
    for (;;) {
      try {
        removeDepthFirst(this.pathOf(machineFolder));
        return;
      } catch (error) {
        if (errnoOf(error) === "ENOENT") return;
        if (errnoOf(error) !== "EBUSY" || performance.now() > deadline) throw error;
      }
      await pause(10);
    }
  }
}

function removeDepthFirst(path: string): void {
  for (const name of subfolders(path)) removeDepthFirst(join(path, name));
  rmdirSync(path);
}
