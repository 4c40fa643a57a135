import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import { openCloud } from "../../clouds/registry.ts";
import { type ControllerFolder, controllerFiles, lockFiles } from "../../host/controller-folder.ts";
import type { Reporter } from "../reporter.ts";
import { withDaemonStopped } from "./daemon.ts";
import type { LocalController } from "./folder.ts";

/** Removes a controller that has no models left. The caller holds the admin lock, and repeats this if it fails. */
export async function dismantle({ folder, manifest }: LocalController, reporter: Reporter): Promise<void> {
  if (manifest.stage !== "emptied") folder.saveManifest({ ...manifest, stage: "emptied" });
  await withDaemonStopped(folder, reporter, async () => {
    const cloud = openCloud({ ...manifest.cloud, credential: null });
    const left = await cloud.list(manifest.uuid);
    if (left.length > 0) {
      throw new GrigriError("leftovers", `controller "${manifest.name}" still has ${count(left.length, "instance")}`, {
        problems: left.map(({ name, state }) => ({ message: `instance ${name} is left (${state})` })),
        hint: `no model accounts for them, so they were not touched: halt them with stop-controller, move or delete their folders under ${folder.path("machines")}, then run this command again`,
      });
    }
    await cloud.removeShared({ controller: manifest.uuid });
    await deleteFiles(folder);
  });
}

async function deleteFiles(folder: ControllerFolder): Promise<void> {
  const spared = [controllerFiles.manifest, ...lockFiles];
  try {
    const files = (await readdir(folder.root)).filter((file) => !spared.includes(file));
    // The manifest goes last: while it is there, the next command knows what to finish.
    for (const file of [...files, controllerFiles.manifest]) {
      await rm(join(folder.root, file), { recursive: true, force: true });
    }
  } catch (cause) {
    throw new GrigriError("leftovers", `cannot delete ${folder.root}`, {
      cause,
      detail: describeError(cause),
      hint: "put that right, then run destroy-controller again",
    });
  }
}
