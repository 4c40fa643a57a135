import { readBundle } from "../host/bundle-source.ts";
import type { Changed } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";
import { type Deployment, uploadAndApply, withWarnings } from "./deploy.ts";

/** Checks the whole bundle against the model's cloud before anything is uploaded, so that all errors come together. */
export async function deployBundle(
  connection: Connection,
  path: string,
  deployment: Deployment & { readonly overlays?: string[] },
): Promise<Changed> {
  const { model, force = false, trust = false, overlays = [] } = deployment;
  const { cloud, cloudFacts } = await connection.call("show-model", { model });
  const config = await connection.call("model-config", { model });
  const modelDefault = `${config["default-base"]?.value ?? ""}` || undefined;
  const target = { cloud, bases: cloudFacts.bases, architecture: cloudFacts.architecture, modelDefault, force };
  const { bundle, charms, warnings } = await readBundle(path, { overlays, target });
  const hashes = Object.fromEntries([...charms].map(([name, { sha256 }]) => [name, sha256]));
  const result = await uploadAndApply(connection, [...charms.values()], deployment, (allowUnisolated) =>
    connection.call("deploy-bundle", { model, force, trust, allowUnisolated, bundle, charms: hashes }),
  );
  return withWarnings(result, warnings);
}
