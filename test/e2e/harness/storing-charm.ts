import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { type Model, recorderCharm } from "./model.ts";
import type { Result } from "./sandbox.ts";

/** Deploys the recorder charm, with these stores in its metadata. */
export function deployWithStores(
  model: Model,
  application: string,
  { stores, script }: { stores: object; script: string },
  ...flags: string[]
): Promise<Result> {
  const charm = join(model.sandbox.folder, "charms", model.name, application);
  cpSync(recorderCharm, charm, { recursive: true });
  appendFileSync(join(charm, "metadata.yaml"), `storage: ${JSON.stringify(stores)}\n`);
  return model.run("deploy", charm, application, "--allow-unisolated", `--config=script=${script}`, ...flags);
}
