import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { systemPath } from "../host.ts";
import { Cgroups } from "./cgroup.ts";
import { layOutDisk } from "./disk.ts";
import { type Enclosed, type Enclosure, enclose, endEnclosed } from "./enclosure.ts";
import janitorScript from "./janitor.sh";
import trialScript from "./trial.sh";

/** Takes a throwaway machine under `parent` through the real first stage of a boot. Rejects if that fails. */
export async function tryEnclosure(parent: string, change: Partial<Enclosure> = {}): Promise<void> {
  const name = "a trial machine";
  const cgroups = Cgroups.ofHost();
  const folder = join(parent, `grigri-trial-${randomUUID()}`);
  const cgroup = cgroups.pathOf(folder);
  // Nothing else has a record of the trial, so its janitor starts before there is anything to leave behind.
  const janitor = spawn("sh", ["-c", janitorScript, "janitor", folder, cgroup], {
    env: { PATH: systemPath },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  await once(janitor, "spawn");
  const cleared = once(janitor, "exit");
  let processes: Enclosed | undefined;
  try {
    mkdirSync(folder, { mode: 0o700 });
    await layOutDisk(folder, [], {});
    const socketFolder = join(folder, "sockets");
    mkdirSync(socketFolder);
    for (const file of ["agent.mjs", "seed.json"]) writeFileSync(join(folder, file), "");
    cgroups.create(folder, {});
    const record = (started: Enclosed): void => {
      processes = started;
    };
    await enclose({ name, folder, cgroup, socketFolder, secondStage: [trialScript], record, ...change });
  } finally {
    if (processes) await endEnclosed(processes, name, 0);
    janitor.stdin.destroy();
    await cleared;
  }
}
