/** What `add-credential` and `update-credential` share. */
import { dirname } from "node:path";
import { checkCredential, finalizeCredential, findCloud, isPublicCloud, knownCloudName } from "../admin/clouds.ts";
import type { CloudDefinition } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { own, same } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";
import { parseCredentials } from "../charm/cloud-files.ts";
import { CloudFiles, type NamedCredential, readPemAttribute } from "../client/cloud-files.ts";
import { withActivity } from "./activity.ts";
import { remoteCloud, type Scope, scopeFlags } from "./cloud-scope.ts";
import { text } from "./flags.ts";
import { reportChanges } from "./output.ts";
import { readInput } from "./settings.ts";
import { note, warn } from "./terminal.ts";

export const credentialFlags = {
  ...scopeFlags,
  file: text("FILE", "A file in the format of credentials.yaml; - is stdin", { short: "f" }),
};

export interface CloudCredential extends NamedCredential {
  readonly cloud: string;
  /** What its file says of the cloud's defaults. */
  readonly isDefault?: boolean;
  readonly defaultRegion?: string | undefined;
}

/** Every holder in the scope must know the cloud. */
export function definitionOf({ files, onClient, remote }: Scope, cloud: string): CloudDefinition {
  const remotely = remote && remoteCloud(remote, cloud).definition;
  return remotely && !onClient ? remotely : findCloud(files, cloud).definition;
}

/** Undefined for a public cloud, whose credentials this client keeps unchecked. */
function definitionToCheck(scope: Scope, cloud: string): CloudDefinition | undefined {
  return !scope.remote && isPublicCloud(scope.files, cloud) ? undefined : definitionOf(scope, cloud);
}

/** Those of one cloud, or of one name, if given. */
export async function readCredentialFile(
  scope: Scope,
  path: string,
  only: { readonly cloud: string | undefined; readonly name?: string | undefined },
): Promise<CloudCredential[]> {
  const { text, file } = await readInput(path);
  const isCloud = (word: string): boolean =>
    !only.cloud || word === only.cloud || (word === "lxd" && only.cloud === "localhost");
  const { credentials, warnings } = parseCredentials(text, file, {
    wanted: (cloud, name) => isCloud(cloud) && (!only.name || name === only.name),
    pem: (attribute, value) => readPemAttribute(attribute, value, dirname(path)),
    check: (cloud, value) => {
      const definition = definitionToCheck(scope, knownCloudName(scope, cloud));
      if (definition) checkCredential(definition, value);
    },
  });
  for (const warning of warnings) warn(warning);
  const found = Object.entries(credentials).flatMap(([word, { named, defaultCredential, defaultRegion }]) =>
    Object.entries(named).map(([name, value]) => {
      const cloud = knownCloudName(scope, word);
      const regions = definitionToCheck(scope, cloud)?.regions.map((region) => region.name);
      if (defaultRegion && regions && !regions.includes(defaultRegion))
        throw notFound("default-region", defaultRegion, regions);
      return { cloud, name, value, isDefault: name === defaultCredential, defaultRegion };
    }),
  );
  if (found.length > 0) return found;
  const what = `credential${only.name ? ` "${only.name}"` : ""}${only.cloud ? ` for cloud "${only.cloud}"` : ""}`;
  const clouds = Object.keys(credentials).join(", ");
  throw new GrigriError("not-found", `${file} has no ${what}`, { hint: clouds ? `its clouds: ${clouds}` : undefined });
}

/** Checked for all before any is stored, and before a one-time token is spent. */
function checkHolders({ files, onClient, remote }: Scope, credential: CloudCredential, replace: boolean): void {
  const { cloud, name, value } = credential;
  const store = new CloudFiles(files.folder);
  const held = remote ? remoteCloud(remote, cloud).credentials.map((each) => each.name) : [];
  const isOnClient = onClient && store.credentialNames(cloud).includes(name);
  if (replace) {
    if (onClient && !isOnClient) throw store.noSuchCredential(cloud, name);
    if (remote && !held.includes(name)) throw notFound("on the controller, credential", name, held);
    return;
  }
  const differs = isOnClient && !same(own(store.credentials(), cloud)?.named[name], value);
  if (!differs && !(held.includes(name) && Object.hasOwn(value, "trust-token"))) return;
  throw new GrigriError("already-exists", `there is already a credential "${name}" for cloud "${cloud}"`, {
    hint: `to change it, run: grigri update-credential ${cloud} ${name} --file FILE`,
  });
}

export async function storeCredentials(
  scope: Scope,
  credentials: readonly CloudCredential[],
  options: { readonly replace: boolean; readonly force?: boolean },
): Promise<void> {
  const { files, onClient, remote } = scope;
  const store = new CloudFiles(files.folder);
  for (const credential of credentials) checkHolders(scope, credential, options.replace);
  for (const { cloud, name, value: given, isDefault, defaultRegion } of credentials) {
    const definition = definitionToCheck(scope, cloud);
    if (definition) checkCredential(definition, given);
    else warn(`grigri cannot use cloud "${cloud}", so credential "${name}" is only stored`);
    const value = definition
      ? await withActivity(`Trading the token of "${name}"`, () => finalizeCredential(definition, given))
      : given;
    try {
      if (remote)
        await reportChanges(await remote.connection.call("put-credential", { cloud, name, value, ...options }));
    } catch (error) {
      if (same(value, given)) throw error;
      const spare = onClient || !store.credentialNames(cloud).includes(name) ? name : `${name}-${Date.now()}`;
      store.saveCredential(cloud, spare, value);
      warn(`the token is spent, so its certificate is kept on this client as credential "${spare}"`);
      throw error;
    }
    if (!onClient) continue;
    store.saveCredential(cloud, name, value);
    if (isDefault) store.saveDefault(cloud, "credential", name);
    if (defaultRegion) store.saveDefault(cloud, "region", defaultRegion);
    note(`${options.replace ? "Updated" : "Added"} credential "${name}" for cloud "${cloud}" on this client.`);
  }
}
