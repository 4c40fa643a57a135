/** Adds what `autoload-credentials` has found, and never replaces what is there. */
import { checkCredential, clientClouds, secretAttributes } from "../admin/clouds.ts";
import { covers, type Found } from "../admin/discovery.ts";
import type { CloudDefinition, Credential } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { own, same, without } from "../base/records.ts";
import { checkName } from "../charm/cloud-files.ts";
import { CloudFiles } from "../client/cloud-files.ts";
import { readRemote, type Scope } from "./cloud-scope.ts";
import { storeCredentials } from "./credential-changes.ts";
import type { Ask } from "./interview.ts";
import { reportChanges } from "./output.ts";
import { note, tell } from "./terminal.ts";

function asName(text: string, unfit: RegExp): string {
  return text
    .normalize("NFKD")
    .replaceAll(/\p{M}/gu, "")
    .replaceAll(unfit, "-")
    .replace(/^[^a-z\d]+/i, "")
    .slice(0, 60);
}

/** A source with no name goes with a cloud that is already known at its address, or else takes a free name. */
function cloudNameFor({ cloud, definition }: Found, held: readonly (readonly [string, CloudDefinition])[]): string {
  if (cloud !== undefined) {
    const name = asName(cloud, /[^\w.-]+/g) || definition.type;
    if (held.every(([each, existing]) => each !== name || covers(existing, definition))) return name;
    throw new GrigriError(
      "already-exists",
      `there is already a cloud "${name}", with another address or other regions`,
      {
        hint: `change it with "grigri update-cloud ${name}", or remove it and run this again`,
      },
    );
  }
  const known = held.find(([, existing]) => covers(existing, definition));
  if (known) return known[0];
  for (let number = 1; ; number++) {
    const name = number === 1 ? definition.type : `${definition.type}-${number}`;
    if (!held.some(([each]) => each === name)) return name;
  }
}

/** The user's name, with the project's if the user has a credential for another. */
function credentialNameFor(value: Credential, held: Readonly<Record<string, Credential>>): string {
  const { username, "tenant-name": project = value["tenant-id"], "application-credential-id": id } = value;
  const short = value["application-credential-name"] ?? username ?? `application-${id?.slice(0, 8)}`;
  const isSameAccount = (other: Credential): boolean =>
    same(without(other, secretAttributes), without(value, secretAttributes));
  const known = Object.keys(held).find((name) => isSameAccount(held[name] ?? {}));
  const fit = (name: string): string => asName(name, /[^\w.@+-]+/g) || "default";
  return known ?? fit(own(held, fit(short)) ? `${short}-${project ?? id}` : short);
}

async function withSecret(value: Credential, source: string, ask: Ask | undefined): Promise<Credential> {
  const key = { userpass: "password", "application-credential": "application-credential-secret" }[
    value["auth-type"] ?? ""
  ];
  if (key === undefined || value[key]) return value;
  const given = await ask?.(`The ${key} for ${source} (not shown), or nothing to skip it`, {
    fallback: "",
    secret: true,
  });
  if (given) return { ...value, [key]: given };
  throw new GrigriError("invalid", `it has no ${key}`, {
    hint: `run this on a terminal, put it in secure.yaml, or set OS_${key.toUpperCase().replaceAll("-", "_")} (with OS_CLOUD, for an entry of clouds.yaml)`,
  });
}

/** Throws why it cannot be added. Without `ask`, it takes the answer to be yes. */
export async function addFound(given: Scope, found: Found, ask: Ask | undefined): Promise<void> {
  const { files, onClient } = given;
  const { source, definition } = found;
  const store = new CloudFiles(files.folder);
  const remote = given.remote && (await readRemote(given.remote.connection));
  const ours = onClient ? clientClouds(files) : {};
  const theirs = (remote?.clouds ?? []).map(({ name, definition }) => [name, definition] as const);
  const cloud = cloudNameFor(found, [...Object.entries(ours), ...theirs]);
  checkName("cloud", cloud);
  const before = onClient ? own(store.credentials(), cloud) : undefined;
  const held = before?.named ?? {};

  const name = found.credential && (found.credential.name ?? credentialNameFor(found.credential.value, held));
  const existing = own(held, name ?? "");
  const isKnown = (value: Credential | undefined): boolean => !value || same({ ...existing, ...value }, existing);
  const what = `cloud "${cloud}" (${definition.endpoint || definition.type})${name ? ` with credential "${name}"` : ""}`;
  if (!remote && own(ours, cloud) && isKnown(found.credential?.value)) {
    return note(`Found ${source}: this client already has ${what}.`);
  }
  (ask ? tell : note)(`Found ${source}: ${what}.`);
  if (ask && !/^y/i.test(await ask("Add it? (yes or no)", { fallback: "yes" }))) return;

  const value = found.credential && (await withSecret(found.credential.value, source, ask));
  if (value) checkCredential(definition, value);
  if (value?.["trust-token"]) {
    throw new GrigriError("invalid", "its trust token works only once, and is left for Juju", {
      hint: "make another, and use add-cloud and add-credential",
    });
  }
  if (remote && !theirs.some(([each]) => each === cloud)) {
    await reportChanges(await remote.connection.call("put-cloud", { name: cloud, definition }));
  }
  if (onClient && !own(ours, cloud)) {
    store.saveCloud(cloud, definition);
    note(`Added cloud "${cloud}" to this client.`);
  }
  if (!name || !value) return;
  const defaultRegion = before?.defaultRegion ? undefined : found.credential?.region;
  const scope = { ...given, remote: remote && (await readRemote(remote.connection)) };
  await storeCredentials(scope, [{ cloud, name, value, defaultRegion }], { replace: false });
  // A lone credential is the default, and must stay so now that it has company.
  const [lone, another] = Object.keys(held);
  const chosen = lone === undefined ? found.credential?.isDefault && name : !another && lone !== name && lone;
  if (onClient && chosen && !before?.defaultCredential) store.saveDefault(cloud, "credential", chosen);
}
