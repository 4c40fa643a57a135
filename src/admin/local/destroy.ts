import { existsSync } from "node:fs";
import { GrigriError, hasCode } from "../../base/errors.ts";
import { Connection } from "../../client/connection.ts";
import type { Manifest } from "../../host/controller-folder.ts";
import { type DestroyRequest, type DoomedController, emptyController } from "../empty-controller.ts";
import { ensureDaemon, withDaemonStopped } from "./daemon.ts";
import { dismantle } from "./dismantle.ts";
import { exclusively } from "./exclusive.ts";
import { folderFor, isControllerName, type LocalController, recordOf, refreshAddresses } from "./folder.ts";
import { parkLocal } from "./running.ts";

/** A daemon that is alive but has failed this often is frozen or wedged. Restarting it loses nothing. */
const failuresBeforeRestart = 2;

export async function destroyLocal(local: LocalController, request: DestroyRequest): Promise<readonly string[]> {
  const { folder, manifest } = local;
  const { files, name, reporter } = request;
  // One that the client files never listed has no models, and may not even be able to start.
  const neverUsed = manifest.stage === "bootstrapping" && !files.controller(name);
  const notes = neverUsed || manifest.stage === "emptied" ? manifest.notes : await removeModels(local, request);
  await exclusively(folder, reporter, async () => {
    const latest = folder.manifest();
    if (latest?.uuid !== manifest.uuid) return;
    reporter.step(`Removing controller "${name}"`);
    await dismantle({ folder, manifest: { ...latest, notes } }, reporter);
  });
  if (files.controller(name)?.uuid === manifest.uuid) files.removeController(name);
  return notes;
}

/** A command that was killed before it wrote the manifest, or just after it deleted it, leaves a folder of locks. */
export async function removeBareFolder({ files, name, reporter }: DestroyRequest): Promise<void> {
  const folder = folderFor(files, name);
  if (isControllerName(name) && existsSync(folder.root)) await exclusively(folder, reporter, async () => {});
}

async function removeModels(local: LocalController, request: DestroyRequest): Promise<readonly string[]> {
  const { folder, manifest } = local;
  const { files, name, reporter } = request;
  const withManifest = <T>(work: (latest: Manifest) => Promise<T>): Promise<T> =>
    exclusively(folder, reporter, () => {
      const latest = folder.manifest();
      if (latest?.uuid === manifest.uuid && latest.stage !== "emptied") return work(latest);
      throw new GrigriError("cancelled", `another command has emptied controller "${name}"`);
    });
  let accepted = false;
  const controller: DoomedController = {
    connect: (failures) =>
      withManifest(async (latest) => {
        if (latest.parked) folder.saveManifest({ ...latest, parked: false });
        if (failures === failuresBeforeRestart) {
          reporter.step(`Restarting controller "${name}"`);
          await withDaemonStopped(folder, reporter, async () => {});
        }
        const port = await ensureDaemon(folder, reporter);
        refreshAddresses(files, name, port);
        return new Connection(recordOf(local, port), name, {
          onSlow: () => reporter.step(`Waiting for controller "${name}" to answer`),
        });
      }),
    accepted: () =>
      withManifest(async (latest) => {
        accepted = true;
        if (latest.stage !== "destroying") folder.saveManifest({ ...latest, stage: "destroying" });
      }),
  };
  try {
    return await emptyController(controller, request);
  } catch (error) {
    if (hasCode(error, "cancelled")) return [];
    // A refusal changes nothing, so a controller that was woken only to be asked goes back to sleep.
    if (manifest.parked && !accepted) await parkLocal(files, name, reporter);
    throw error;
  }
}
