import { reviveController } from "../admin/lifecycle.ts";
import { ClientFiles, type ControllerRecord } from "../client/files.ts";
import { chooseController } from "../client/target.ts";
import { withActivity } from "./activity.ts";

/** Kept apart from `session.ts`, so that it loads only when a controller does not answer. */
export async function recoverController(name: string): Promise<{ revived: boolean; record: ControllerRecord }> {
  const files = new ClientFiles();
  const revived = await withActivity(
    `Looking for controller "${name}"`,
    (reporter) => reviveController(files, name, reporter),
    // The command that needs the controller may have a live view of its own.
    false,
  );
  return { revived, record: chooseController(files, name).record };
}
