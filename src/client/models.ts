import type { ModelInfo } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";
import { type ClientFiles, type KnownModel, qualifiedName } from "./files.ts";

/** As the user would type it: with the owner, unless it is their own. */
export function shortName(model: KnownModel, user: string): string {
  return model.owner === user ? model.name : qualifiedName(model);
}

/** Lists the controller's models, and brings models.yaml into step with the answer. */
export async function refreshModels(files: ClientFiles, connection: Connection): Promise<readonly ModelInfo[]> {
  // Read before asking, so that a model which another command adds meanwhile is not taken for one that has gone.
  const remembered = [...files.models(connection.name).keys()];
  const models = await connection.call("models", {});
  const present = new Set(models.map(qualifiedName));
  const gone = remembered.filter((name) => !present.has(name));
  files.updateModels(connection.name, models, gone);
  return models;
}
