import { reviveController } from "../admin/lifecycle.ts";
import { ClientFiles, type ControllerRecord } from "../client/files.ts";
import { chooseController } from "../client/target.ts";
import { plainReporter } from "./activity.ts";

/** Kept apart from `session.ts`, so that it loads only when a controller does not answer. */
export async function recoverController(name: string): Promise<{ revived: boolean; record: ControllerRecord }> {
  const files = new ClientFiles();
  const revived = await reviveController(files, name, plainReporter());
  return { revived, record: chooseController(files, name).record };
}
