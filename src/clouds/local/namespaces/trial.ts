/** Finds out by trying whether machines can boot. Nothing is left of a trial, even if its caller is killed. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { systemPath } from "../host.ts";
import { launch } from "../launch.ts";
import { asRoot } from "../user-namespace.ts";
import type { CgroupMaker } from "./cgroup.ts";
import { layOutDisk } from "./disk.ts";
import { type Enclosed, type Enclosure, enclose, endEnclosed } from "./enclosure.ts";
import janitorScript from "./janitor.sh";
import rehearseScript from "./rehearse.sh";
import trialScript from "./trial.sh";
import { findCgroups } from "./user-cgroups.ts";

const name = "a trial machine";

/** Lends a new folder under `parent`. It is deleted afterwards, and so is the cgroup that `cgroups` has for it. */
export async function withTrialFolder<T>(
  parent: string,
  work: (folder: string, cgroups: CgroupMaker) => Promise<T>,
): Promise<T> {
  const cgroups = findCgroups();
  const folder = join(parent, `grigri-trial-${randomUUID()}`);
  // Nothing else has a record of the trial, so its janitor starts before there is anything to leave behind.
  const [program, ...args] = asRoot(["sh", "-c", janitorScript, "janitor", folder, cgroups.pathOf(folder)]);
  const janitor = spawn(program, args, {
    env: { PATH: systemPath },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(janitor, "spawn");
  const cleared = once(janitor, "exit");
  try {
    mkdirSync(folder, { mode: 0o700 });
    return await work(folder, cgroups);
  } finally {
    janitor.stdin.destroy();
    await cleared;
  }
}

/** Takes a throwaway machine under `parent` through the real first stage of a boot. Rejects if that fails. */
export function tryEnclosure(parent: string, change: Partial<Enclosure> = {}): Promise<void> {
  return withTrialFolder(parent, async (folder, cgroups) => {
    await layOutDisk(folder, [], {}, change.image);
    const socketFolder = join(folder, "sockets");
    mkdirSync(socketFolder);
    for (const file of ["agent.mjs", "seed.json"]) writeFileSync(join(folder, file), "");
    let processes: Enclosed | undefined;
    const record = async (started: Enclosed): Promise<void> => {
      processes = started;
      await cgroups.create(folder, {}, started.init.pid);
      await change.record?.(started);
    };
    const cgroup = cgroups.pathOf(folder);
    try {
      await enclose({ name, folder, cgroup, socketFolder, secondStage: [trialScript], ...change, record });
    } finally {
      if (processes) await endEnclosed(processes, name, 0);
    }
  });
}

/** The nearest that an ordinary user can come to that before there is an image. */
export function rehearse(parent: string): Promise<void> {
  return withTrialFolder(parent, async (folder, cgroups) => {
    const script = ["sh", "-c", rehearseScript, "rehearse", folder, cgroups.pathOf(folder), process.execPath];
    await launch({
      what: name,
      command: asRoot(["unshare", "--mount", "--pid", "--net", "--kill-child", ...script]),
      log: join(folder, "console.log"),
      confirms: true,
      record: (_, pid) => cgroups.create(folder, {}, Number(pid)),
    });
  });
}
