/** Finds the clouds and credentials that other programs keep on this host. Only reads. */
import { accessSync, constants, existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { CloudDefinition, Credential } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { own } from "../base/records.ts";
import { notFound } from "../base/suggest.ts";
import { parseClouds, parseCredentials } from "../charm/cloud-files.ts";
import { invalid, quote } from "../charm/findings.ts";
import {
  mergeEntries,
  type OpenStackEntry,
  parseOpenStackFile,
  readOpenStackVariables,
  toCredential,
  toDefinition,
} from "../charm/openstack-files.ts";
import { readPemAttribute } from "../client/cloud-files.ts";
import { keystoneUrl } from "../clouds/openstack/credentials.ts";
import { readTextFile } from "../host/text-file.ts";
import { builtInClouds, checkDefinition } from "./clouds.ts";

export interface Found {
  /** As in `"prod" in /etc/openstack/clouds.yaml`. */
  readonly source: string;
  /** Undefined if the source gives it no name. */
  readonly cloud: string | undefined;
  readonly definition: CloudDefinition;
  /** Not yet checked. Without a name, one is made from the user's. */
  readonly credential?: Readonly<{
    name?: string;
    value: Credential;
    isDefault?: boolean;
    region?: string | undefined;
  }>;
}

export interface Discovery {
  readonly found: Found[];
  readonly skipped: { readonly source: string; readonly error: GrigriError }[];
  readonly warnings: string[];
}

export interface Whereabouts {
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Where OpenStack's clients look for their files, in order. */
  readonly openStackFolders: readonly string[];
  readonly jujuFolder: string;
}

export function usualWhereabouts(env = process.env): Whereabouts {
  const config = [env.XDG_CONFIG_HOME, join(homedir(), ".config"), "/etc/xdg", "/etc"];
  return {
    env,
    openStackFolders: [process.cwd(), ...config.flatMap((folder) => (folder ? [join(folder, "openstack")] : []))],
    jujuFolder: env.JUJU_DATA || join(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "juju"),
  };
}

/** Throws if a file is malformed. An entry that is well formed, but of no use to us, is skipped. */
export function discover(where: Whereabouts, ownFolder: string, type: string | undefined): Discovery {
  const discovery: Discovery = { found: [], skipped: [], warnings: [] };
  const real = (folder: string): string => (existsSync(folder) ? realpathSync(folder) : resolve(folder));
  if (real(where.jujuFolder) !== real(ownFolder)) readJuju(discovery, where.jujuFolder, type);
  if (type === undefined || type === "openstack") readOpenStack(discovery, where);
  return discovery;
}

function attempt({ found, skipped }: Discovery, source: string, read: () => Found[]): void {
  try {
    found.push(...read());
  } catch (error) {
    if (!(error instanceof GrigriError)) throw error;
    skipped.push({ source, error });
  }
}

function readJuju(discovery: Discovery, folder: string, type: string | undefined): void {
  const [cloudsPath, path] = [join(folder, "clouds.yaml"), join(folder, "credentials.yaml")];
  const [cloudsText = "", text = ""] = [cloudsPath, path].map((each) => (existsSync(each) ? readTextFile(each) : ""));
  const { clouds, warnings } = parseClouds(cloudsText, cloudsPath);
  discovery.warnings.push(...warnings);
  const withCredentials = Object.keys(parseCredentials(text, path, { wanted: () => false }).credentials);
  for (const cloud of new Set([...Object.keys(clouds), ...withCredentials])) {
    const definition = own(clouds, cloud);
    if (type !== undefined && definition?.type !== type) continue;
    const source = `Juju's cloud ${quote(cloud)} in ${folder}`;
    attempt(discovery, source, () => {
      if (!definition && own(builtInClouds(), cloud)) throw invalid("it is built in, and needs no credential");
      if (!definition) throw invalid("it is not in clouds.yaml, and grigri has none of Juju's public clouds");
      checkDefinition(cloud, definition);
      const { credentials, warnings } = parseCredentials(text, path, {
        wanted: (each) => each === cloud,
        pem: (attribute, value) => readPemAttribute(attribute, value, folder),
      });
      discovery.warnings.push(...warnings);
      const { named = {}, defaultCredential, defaultRegion } = own(credentials, cloud) ?? {};
      const region = definition.regions.find(({ name }) => name === defaultRegion)?.name;
      if (defaultRegion && !region) {
        discovery.warnings.push(
          `${path}: default-region ${quote(defaultRegion)} is ignored: ${quote(cloud)} has no such region`,
        );
      }
      const found = Object.entries(named).map(([name, value]) => ({
        source: `Juju's credential ${quote(name)} in ${folder}`,
        cloud,
        definition,
        credential: { name, value, isDefault: name === defaultCredential, region },
      }));
      found.sort((a, b) => Number(b.credential.isDefault) - Number(a.credential.isDefault));
      return found.length > 0 ? found : [{ source, cloud, definition }];
    });
  }
}

/** The first of that name, as OpenStack's clients choose it. */
function readFirst(
  discovery: Discovery,
  { openStackFolders }: Whereabouts,
  stem: string,
  named: string | undefined,
): { path: string; entries: Map<string, OpenStackEntry> } {
  const usual = openStackFolders.flatMap((folder) =>
    ["yaml", "yml", "json"].map((end) => join(folder, `${stem}.${end}`)),
  );
  for (const path of named ? [named] : usual.filter((each) => existsSync(each))) {
    if (!named && !isReadable(path)) {
      discovery.skipped.push({ source: path, error: invalid("this user may not read it") });
      continue;
    }
    const key = stem === "clouds-public" ? "public-clouds" : "clouds";
    const { entries, warnings, hasJujuFormat } = parseOpenStackFile(readTextFile(path), path, key);
    if (hasJujuFormat) {
      const error = invalid("it has Juju's format, not OpenStack's", `run: grigri add-cloud --file ${path}`);
      discovery.skipped.push({ source: path, error });
      continue;
    }
    discovery.warnings.push(...warnings);
    return { path, entries };
  }
  return { path: "", entries: new Map() };
}

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

function readOpenStack(discovery: Discovery, where: Whereabouts): void {
  const { env } = where;
  const { path, entries } = readFirst(discovery, where, "clouds", env.OS_CLIENT_CONFIG_FILE);
  const secure = readFirst(discovery, where, "secure", env.OS_CLIENT_SECURE_FILE).entries;
  const profiles = readFirst(discovery, where, "clouds-public", undefined).entries;
  const variables = readOpenStackVariables(env);
  const add = (source: string, cloud: string | undefined, entry: OpenStackEntry, folder: string): void =>
    attempt(discovery, source, () => {
      const definition = toDefinition(entry, (file) => readPemAttribute("cacert", file, folder));
      checkDefinition(cloud ?? "openstack", definition);
      return [{ source, cloud, definition, credential: { value: toCredential(entry) } }];
    });

  const chosen = variables.settings.cloud;
  if (chosen !== undefined && !entries.has(chosen)) {
    discovery.skipped.push({
      source: "OS_CLOUD",
      error: notFound("in OpenStack's clouds.yaml, cloud", chosen, entries.keys()),
    });
  }
  for (const [name, entry] of entries) {
    const source = `${quote(name)} in ${path}`;
    if (chosen !== undefined && name !== chosen) {
      discovery.skipped.push({ source, error: invalid(`OS_CLOUD chooses ${quote(chosen)}`) });
      continue;
    }
    // People keep the password out of the file, in OS_PASSWORD. It is only for the cloud that they chose.
    const layers = [
      profiles.get(entry.settings.profile ?? ""),
      chosen ? variables : undefined,
      entry,
      secure.get(name),
    ];
    add(source, name, mergeEntries(...layers), dirname(path));
  }
  const { auth_url, username, application_credential_id, cloud_name } = variables.settings;
  if (!entries.has(chosen ?? "") && (auth_url || username || application_credential_id)) {
    add("the OS_* variables", cloud_name, variables, ".");
  }
}

/** Whether a credential for `found` works on `held`, and leads to the same place. */
export function covers(held: CloudDefinition, found: CloudDefinition): boolean {
  const addressOf = ({ type, endpoint, regions }: CloudDefinition): string => {
    const address = endpoint || regions[0]?.endpoint || "";
    return type === "openstack" && URL.canParse(address) ? keystoneUrl(address) : address;
  };
  const hasRegions = found.regions.every(({ name }) => held.regions.some((region) => region.name === name));
  return held.type === found.type && addressOf(held) === addressOf(found) && hasRegions;
}
