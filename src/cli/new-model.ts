/** Adding a model, on a cloud that so far only this client may know. */

import { chooseCredential, findCloud, forController, splitCloud } from "../admin/clouds.ts";
import type { CloudDefinition } from "../base/cloud-definition.ts";
import { hasCode } from "../base/errors.ts";
import { own, type Strings } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";
import { CloudFiles } from "../client/cloud-files.ts";
import { type ClientFiles, qualifiedName } from "../client/files.ts";
import { ownKeys, withKeysFromPath } from "../client/own-keys.ts";
import type { ControllerTarget } from "../client/target.ts";
import type { Changed } from "../protocol/results.ts";
import { knownCloudName, type Remote, readRemote } from "./cloud-scope.ts";
import { text } from "./flags.ts";
import { cloudAndRegion } from "./render/status.ts";
import { connectTo } from "./session.ts";
import { note, warn } from "./terminal.ts";

export const credentialFlag = { credential: text("NAME", "The credential, if not the cloud's default") };

function report({ changes, warnings }: Changed): void {
  for (const warning of warnings) warn(warning);
  for (const change of changes) note(change);
}

/** Uploads whichever the controller lacks. What it has already is never replaced. */
async function ensureCloud(
  files: ClientFiles,
  remote: Remote,
  target: string,
  credential: string | undefined,
): Promise<{ cloud: string; region: string | undefined; definition: CloudDefinition; credential: string | undefined }> {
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
  if (!known) report(await remote.connection.call("put-cloud", { name: cloud, definition: forController(definition) }));
  if (missing) report(await remote.connection.call("put-credential", { cloud, ...missing }));
  const only = held.length === 1 ? held[0] : undefined;
  return { cloud, region, definition, credential: wanted ?? missing?.name ?? only };
}

/** A lost reply has a cause. A cloud that the controller could not reach is reported without one, and nothing was made. */
function mayHaveLanded(error: unknown): boolean {
  if (hasCode(error, "unreachable")) return error.cause !== undefined;
  return hasCode(error, "unavailable", "storage-failed", "internal");
}

/** Returns the model's `owner/name`. */
export async function addModel(
  files: ClientFiles,
  target: ControllerTarget,
  wanted: {
    name: string;
    cloud?: string | undefined;
    credential?: string | undefined;
    owner?: string | undefined;
    config?: Strings;
  },
): Promise<string> {
  const { name, owner } = wanted;
  const config = withKeysFromPath(wanted.config ?? {});
  const { controller, record } = target;
  const connection = connectTo(target);
  const chosen =
    wanted.cloud || wanted.credential
      ? await ensureCloud(files, await readRemote(connection), wanted.cloud ?? record.cloud, wanted.credential)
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
    ownKeys: "authorized-keys" in config ? "" : ownKeys(warn),
    cloud: wanted.cloud && (region ? `${cloud}/${region}` : cloud),
  };
  const { model, warnings } = await connection.call("add-model", params).catch((error) => {
    if (!mayHaveLanded(error)) forget();
    throw error;
  });
  files.updateModels(controller, [model]);
  for (const warning of warnings) warn(warning);
  note(`Added model "${model.name}" on ${cloudAndRegion(model)}.`);
  return qualifiedName(model);
}
