import type { ModelInfo } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";
import { type ClientFiles, qualifiedName } from "./files.ts";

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
