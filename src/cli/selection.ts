import type { Strings } from "../base/records.ts";
import { type ClientFiles, qualifiedName } from "../client/files.ts";
import { type ControllerTarget, override } from "../client/target.ts";
import { toggle } from "./flags.ts";
import { cloudAndRegion } from "./render/status.ts";
import { connectTo } from "./session.ts";
import { note, warn } from "./terminal.ts";

export const noSwitchFlag = { "no-switch": toggle("Keep the current controller and model") };

/** Switches, and says so if the environment will have the last word. */
export function select(files: ClientFiles, controller: string, model?: string): void {
  files.select(controller, model);
  const variable = override("MODEL") ?? override("CONTROLLER");
  if (variable && variable.value !== controller) {
    warn(`${variable.name} is set, so commands still go to "${variable.value}"`);
  }
}

/** Returns the model's `owner/name`. */
export async function addModel(
  files: ClientFiles,
  target: ControllerTarget,
  params: { name: string; cloud?: string | undefined; config?: Strings },
): Promise<string> {
  const { model, warnings } = await connectTo(target).call("add-model", params);
  files.updateModels(target.controller, [model]);
  for (const warning of warnings) warn(warning);
  note(`Added model "${model.name}" on ${cloudAndRegion(model)}.`);
  return qualifiedName(model);
}
