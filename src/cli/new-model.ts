import { addModel, type NewModel } from "../admin/add-model.ts";
import { type ClientFiles, qualifiedName } from "../client/files.ts";
import type { ControllerTarget } from "../client/target.ts";
import { text } from "./flags.ts";
import { cloudAndRegion } from "./render/status.ts";
import { connectTo } from "./session.ts";
import { note, warn } from "./terminal.ts";

export const credentialFlag = { credential: text("NAME", "The credential, if not the cloud's default") };

/** Returns the model's `owner/name`. */
export async function addAndAnnounce(
  files: ClientFiles,
  target: ControllerTarget,
  name: string,
  wanted: NewModel = {},
): Promise<string> {
  const maker = { ...target, files, connection: connectTo(target), reporter: { step: note, warn } };
  const model = await addModel(maker, name, wanted);
  note(`Added model "${model.name}" on ${cloudAndRegion(model)}.`);
  return qualifiedName(model);
}
