/** Adding a model, on a cloud that so far only this client may know. */

import type { CloudDefinition } from "../base/cloud-definition.ts";
import { hasCode } from "../base/errors.ts";
import { own, type Strings } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";
import { CloudFiles } from "../client/cloud-files.ts";
import type { Connection } from "../client/connection.ts";
import type { ClientFiles } from "../client/files.ts";
import { ownKeys, withKeysFromPath } from "../client/own-keys.ts";
import type { ControllerTarget } from "../client/target.ts";
import type { Changed, ModelInfo } from "../protocol/results.ts";
import { chooseCredential, findCloud, forController, knownCloudName, splitCloud } from "./clouds.ts";
import type { Reporter } from "./reporter.ts";

export interface NewModel {
  /** `cloud` or `cloud/region`. By default, the controller's. */
  readonly cloud?: string | undefined;
  readonly credential?: string | undefined;
  readonly owner?: string | undefined;
  readonly config?: Strings | undefined;
}

export interface ModelMaker extends ControllerTarget {
  readonly files: ClientFiles;
  readonly connection: Connection;
  readonly reporter: Pick<Reporter, "step" | "warn">;
}

/** Uploads whichever the controller lacks. What it has already is never replaced. */
async function ensureCloud(
  { files, connection, reporter }: ModelMaker,
  target: string,
  credential: string | undefined,
): Promise<{ cloud: string; region: string | undefined; definition: CloudDefinition; credential: string | undefined }> {
  const report = ({ changes, warnings }: Changed): void => {
    for (const warning of warnings) reporter.warn(warning);
    for (const change of changes) reporter.step(change);
  };
  const remote = { clouds: await connection.call("clouds", {}) };
  const parts = splitCloud(target);
  const cloud = knownCloudName({ files, remote }, parts.cloud);
  const known = remote.clouds.find(({ name }) => name === cloud);
  const { definition } = known ?? findCloud(files, cloud);
  const defaults = own(new CloudFiles(files.folder).credentials(), cloud);
  const region = parts.region ?? defaults?.defaultRegion;
  const regions = definition.regions.map(({ name }) => name);
  if (region !== undefined && !regions.includes(region)) throw notFound("region", region, regions);

  const held = known?.credentials.map(({ name }) => name) ?? [];
  const wanted = credential ?? defaults?.defaultCredential;
  const isHeld = wanted === undefined ? held.length > 0 : held.includes(wanted);
  const missing = isHeld ? null : await chooseCredential(files, cloud, definition, wanted);
  if (!known) report(await connection.call("put-cloud", { name: cloud, definition: forController(definition) }));
  if (missing) report(await connection.call("put-credential", { cloud, ...missing }));
  const only = held.length === 1 ? held[0] : undefined;
  return { cloud, region, definition, credential: wanted ?? missing?.name ?? only };
}

/** A lost reply has a cause. A cloud that the controller could not reach is reported without one, and nothing was made. */
function mayHaveLanded(error: unknown): boolean {
  if (hasCode(error, "unreachable")) return error.cause !== undefined;
  return hasCode(error, "unavailable", "storage-failed", "internal");
}

export async function addModel(maker: ModelMaker, name: string, wanted: NewModel): Promise<ModelInfo> {
  const { owner } = wanted;
  const config = withKeysFromPath(wanted.config ?? {});
  const { files, controller, record, connection, reporter } = maker;
  const chosen =
    wanted.cloud || wanted.credential
      ? await ensureCloud(maker, wanted.cloud ?? record.cloud, wanted.credential)
      : undefined;
  const { cloud, region } = wanted.cloud && chosen ? chosen : record;
  const credential = chosen?.credential;
  const defaults = "project" in config ? {} : await connection.call("model-defaults", { cloud, region });
  const project = config.project ?? `${defaults.project?.regions?.[0]?.value ?? defaults.project?.controller ?? ""}`;
  // Before the call, so that no crash can leave a model in a place that kill-controller does not know of.
  const forget = files.rememberPlace(controller, {
    model: `${owner ?? record.user}/${name}`,
    cloud,
    region,
    project: project || undefined,
    credential,
  });
  const params = {
    name,
    owner,
    config,
    credential,
    ownKeys: "authorized-keys" in config ? "" : ownKeys((text) => reporter.warn(text)),
    cloud: wanted.cloud && (region ? `${cloud}/${region}` : cloud),
  };
  const { model, warnings } = await connection.call("add-model", params).catch((error) => {
    if (!mayHaveLanded(error)) forget();
    throw error;
  });
  files.updateModels(controller, [model]);
  for (const warning of warnings) reporter.warn(warning);
  return model;
}
