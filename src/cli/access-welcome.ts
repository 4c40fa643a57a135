import { type ClientFiles, qualifiedName } from "../client/files.ts";
import { refreshModels } from "../client/models.ts";
import { chooseController } from "../client/target.ts";
import { connectTo } from "./session.ts";
import { note } from "./terminal.ts";

/** After a login: learns the user's models, and selects the only one. */
export async function welcome(files: ClientFiles, controller: string): Promise<void> {
  const target = chooseController(files, controller);
  note(`Welcome, ${target.record.user}. You are now logged in to "${controller}".`);
  const names = (await refreshModels(files, connectTo(target))).map(qualifiedName);
  if (names.length === 1) files.select(controller, names[0]);
  const current = files.currentModel(controller);
  if (current) note(`The current model is "${current}".`);
  else if (names.length > 0) note(`Choose a model with "grigri switch NAME": ${names.join(", ")}`);
  else note('You have no models yet. An administrator shares one with "grigri grant".');
}
