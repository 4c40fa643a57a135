import type { ClientFiles } from "../client/files.ts";
import { override } from "../client/target.ts";
import { toggle } from "./flags.ts";
import { warn } from "./terminal.ts";

export const noSwitchFlag = { "no-switch": toggle("Keep the current controller and model") };

/** Switches, and says so if the environment will have the last word. */
export function select(files: ClientFiles, controller: string, model?: string): void {
  files.select(controller, model);
  const variable = override("MODEL") ?? override("CONTROLLER");
  if (variable && variable.value !== controller) {
    warn(`${variable.name} is set, so commands still go to "${variable.value}"`);
  }
}
