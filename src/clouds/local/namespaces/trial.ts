import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeTree } from "../folders.ts";
import { Cgroups } from "./cgroup.ts";
import { layOutDisk } from "./disk.ts";
import { type Enclosed, type Enclosure, enclose, killEnclosed } from "./enclosure.ts";
import trialScript from "./trial.sh";

/** Takes a throwaway machine under `parent` through the real first stage of a boot. Rejects if that fails. */
export async function tryEnclosure(parent: string, change: Partial<Enclosure> = {}): Promise<void> {
  const name = "a trial machine";
  const cgroups = Cgroups.ofHost();
  const folder = mkdtempSync(join(parent, "grigri-trial-"));
  let processes: Enclosed | undefined;
  try {
    await layOutDisk(folder, [], {});
    const socketFolder = join(folder, "sockets");
    mkdirSync(socketFolder);
    for (const file of ["agent.mjs", "seed.json"]) writeFileSync(join(folder, file), "");
    cgroups.create(folder, {});
    const record = (started: Enclosed): void => {
      processes = started;
    };
    const cgroup = cgroups.pathOf(folder);
    await enclose({ name, folder, cgroup, socketFolder, secondStage: [trialScript], record, ...change });
  } finally {
    if (processes) await killEnclosed(processes, name);
    await cgroups.remove(folder);
    await removeTree(folder);
  }
}
