import { hasCode } from "../../base/errors.ts";
import { Connection } from "../../client/connection.ts";
import type { Removal } from "../dismantle.ts";
import { type DestroyRequest, type DoomedController, emptyController } from "../empty-controller.ts";
import type { KeptController } from "../folder.ts";
import { withManifest } from "../removal.ts";
import { ensureDaemon, withDaemonStopped } from "./daemon.ts";
import { recordOf, refreshAddresses } from "./folder.ts";
import { parkLocal } from "./running.ts";

/** A daemon that is alive but has failed this often is frozen or wedged. Restarting it loses nothing. */
const failuresBeforeRestart = 2;

/** Has a local controller remove its models, and starts it as often as that takes. */
export async function emptyLocal(local: KeptController, request: DestroyRequest): Promise<Removal> {
  const { folder, manifest } = local;
  const { files, name, reporter } = request;
  let accepted = false;
  const controller: DoomedController = {
    connect: (failures) =>
      withManifest(local, request, async (latest) => {
        if (latest.parked) folder.saveManifest({ ...latest, parked: false });
        if (failures === failuresBeforeRestart) {
          reporter.step(`Restarting controller "${name}"`);
          await withDaemonStopped(folder, reporter, async () => {});
        }
        const port = await ensureDaemon(folder, reporter);
        refreshAddresses(files, name, port);
        return new Connection(files.controller(name) ?? recordOf(local, port), name, {
          onSlow: () => reporter.step(`Waiting for controller "${name}" to answer`),
        });
      }),
    mayReturn: () => true,
    accepted: () =>
      withManifest(local, request, async (latest) => {
        accepted = true;
        if (latest.stage !== "destroying") folder.saveManifest({ ...latest, stage: "destroying" });
      }),
  };
  try {
    return await emptyController(controller, request);
  } catch (error) {
    // A refusal changes nothing, so a controller that was woken only to be asked goes back to sleep.
    if (manifest.parked && !accepted && !hasCode(error, "cancelled")) await parkLocal(files, name, reporter);
    throw error;
  }
}
