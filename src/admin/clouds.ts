/** The clouds that this client can use with no controller: the built-in ones, and those in its `clouds.yaml`. */
import type { CloudDefinition } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { own, same } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";
import { publicClouds } from "../charm/public-clouds.ts";
import { CloudFiles, type NamedCredential } from "../client/cloud-files.ts";
import type { ClientFiles } from "../client/files.ts";
import { definitionOfHost } from "../clouds/manual/index.ts";
import { placeSettings } from "../clouds/place.ts";
import {
  builtInClouds,
  checkCredential,
  checkDefinition,
  finalizeCredential,
  forController,
  needsCredential,
  secretAttributes,
} from "../clouds/registry.ts";

export { cloudKeys } from "../clouds/place.ts";
export { builtInClouds, checkCredential, checkDefinition, finalizeCredential, forController, secretAttributes };

export interface ResolvedCloud {
  readonly name: string;
  /** Undefined means the cloud's first. */
  readonly region: string | undefined;
  readonly definition: CloudDefinition;
  readonly credential: NamedCredential | null;
}

/** As in Juju, an entry in `clouds.yaml` hides a built-in cloud of its name. */
export function clientClouds(files: ClientFiles): Record<string, CloudDefinition> {
  return { ...builtInClouds(), ...new CloudFiles(files.folder).clouds() };
}

/** One of Juju's, for which a client can only keep credentials. A cloud of the user's own may have such a name. */
export function isPublicCloud(files: ClientFiles, name: string): boolean {
  return publicClouds.includes(name) && !own(clientClouds(files), name);
}

/** `lxd` stands for `localhost`, unless there is a cloud of that very name. */
export function cloudName(word: string, known: readonly string[]): string {
  return word === "lxd" && !known.includes(word) ? "localhost" : word;
}

type KnownTo = Readonly<{ files: ClientFiles; remote: { readonly clouds: readonly { name: string }[] } | undefined }>;

/** A removed cloud still counts while it has credentials, so that they can be seen and removed. */
export function knownCloudName({ files, remote }: KnownTo, word: string): string {
  const known = [
    ...Object.keys(clientClouds(files)),
    ...(remote?.clouds.map(({ name }) => name) ?? []),
    ...Object.keys(new CloudFiles(files.folder).credentials()),
  ];
  const name = cloudName(word, known);
  if (!known.includes(name) && !publicClouds.includes(name)) throw notFound("cloud", name, new Set(known));
  return name;
}

export function splitCloud(target: string): { cloud: string; region: string | undefined } {
  const [cloud = "", ...rest] = target.split("/");
  return { cloud, region: rest.join("/") || undefined };
}

/** `manual/user@host` needs no definition: it is a cloud whose one region is that host. */
export function findCloud(
  files: ClientFiles,
  word: string,
  region?: string,
): { name: string; definition: CloudDefinition } {
  const clouds = clientClouds(files);
  const name = cloudName(word, Object.keys(clouds));
  const definition = own(clouds, name) ?? (name === "manual" && region ? definitionOfHost(region) : undefined);
  if (!definition && name === "manual") {
    throw new GrigriError("not-found", 'cloud "manual" has no host', {
      hint: "name it when you bootstrap: grigri bootstrap manual/USER@HOST",
    });
  }
  if (isPublicCloud(files, name)) {
    throw new GrigriError("unsupported", `grigri cannot use Juju's public cloud "${name}"`, {
      hint: "start hosts there yourself, and use them over SSH: grigri bootstrap manual/USER@HOST",
    });
  }
  if (!definition) throw notFound("cloud", name, Object.keys(clouds));
  return { name, definition };
}

/** Reads `cloud[/region]`, and picks the credential. */
export async function resolveCloud(files: ClientFiles, target: string, credential?: string): Promise<ResolvedCloud> {
  const parts = splitCloud(target);
  const { name, definition } = findCloud(files, parts.cloud, parts.region);
  checkDefinition(name, definition);
  const region = parts.region ?? own(new CloudFiles(files.folder).credentials(), name)?.defaultRegion;
  const { endpoint = "" } = placeSettings(definition, region, {});
  const chosen = await chooseCredential(files, name, definition, credential);
  if (!chosen && needsCredential(definition, endpoint)) {
    throw new GrigriError("not-found", `there is no credential for cloud "${name}"`, {
      hint: `add one: grigri add-credential ${name}`,
    });
  }
  return { name, region, definition, credential: chosen };
}

/** Null if the client has none for the cloud. A trust token works once, so what it is traded for is saved at once. */
export async function chooseCredential(
  files: ClientFiles,
  cloud: string,
  definition: CloudDefinition,
  name: string | undefined,
): Promise<NamedCredential | null> {
  const store = new CloudFiles(files.folder);
  const found = store.credential(cloud, name);
  if (!found) {
    if (name !== undefined) throw store.noSuchCredential(cloud, name);
    const names = store.credentialNames(cloud);
    if (names.length === 0) return null;
    throw new GrigriError("usage", `cloud "${cloud}" has no default among its credentials: ${names.join(", ")}`, {
      hint: `add --credential NAME, or run: grigri default-credential ${cloud} NAME`,
    });
  }
  checkCredential(definition, found.value);
  const value = await finalizeCredential(definition, found.value);
  if (!same(value, found.value)) store.saveCredential(cloud, found.name, value);
  return { name: found.name, value };
}
