/** The settings of OpenStack's own clients, from `clouds.yaml` or `OS_*` variables, as a cloud and a credential. */
import type { CloudDefinition, Credential } from "../base/cloud-definition.ts";
import type { Strings } from "../base/records.ts";
import { Findings, invalid, quote } from "./findings.ts";
import { readBoolean } from "./scalars.ts";
import { type Fields, get, TreeReader } from "./tree.ts";
import { readTree } from "./yaml.ts";

export interface OpenStackEntry {
  /** As in `auth_url`. Those under `auth` stand beside the others, as they do in the environment. */
  readonly settings: Strings;
  readonly regions: readonly string[];
}

/** Each attribute of a credential, and the settings that give it. The first that is set wins. */
const userAttributes = {
  username: ["username", "user_name"],
  "user-domain-name": ["user_domain_name"],
  "user-domain-id": ["user_domain_id"],
  "domain-name": ["domain_name", "default_domain_name"],
  "domain-id": ["domain_id", "default_domain_id", "default_domain"],
};
const passwordAttributes = {
  ...userAttributes,
  password: ["password"],
  "tenant-name": ["project_name", "tenant_name"],
  "tenant-id": ["project_id", "tenant_id"],
  "project-domain-name": ["project_domain_name"],
  "project-domain-id": ["project_domain_id"],
};
const applicationAttributes = {
  "application-credential-id": ["application_credential_id"],
  "application-credential-name": ["application_credential_name"],
  "application-credential-secret": ["application_credential_secret"],
};

const isSecret = (key: string): boolean => /(password|secret)$/.test(key);

function toSettings(pairs: readonly (readonly [string, string | undefined])[]): Strings {
  const set = pairs.flatMap(([written, value = ""]) => {
    const key = written.toLowerCase().replaceAll("-", "_");
    // An openrc that was saved on Windows leaves a carriage return on each value.
    const clean = isSecret(key) ? value.replace(/(?<![\r\n])[\r\n]+$/, "") : value.trim();
    return clean ? [[key, clean]] : [];
  });
  return Object.fromEntries(set);
}

export function readOpenStackVariables(env: Readonly<Record<string, string | undefined>>): OpenStackEntry {
  const pairs = Object.entries(env).filter(([name]) => name.startsWith("OS_"));
  return { settings: toSettings(pairs.map(([name, value]) => [name.slice(3), value])), regions: [] };
}

/**
 * `clouds.yaml`, `secure.yaml`, or under the key `public-clouds`, the profiles of `clouds-public.yaml`.
 * Juju's file has the same name and the same first key: that gives `hasJujuFormat`, and no entries.
 */
export function parseOpenStackFile(
  text: string,
  file: string,
  key: string,
): { entries: Map<string, OpenStackEntry>; warnings: string[]; hasJujuFormat: boolean } {
  const findings = new Findings();
  const read = new TreeReader(findings);
  const top = read.map(readTree(text, file, findings), "the file");
  const [first] = top.values();
  if (first && !top.has(key))
    findings.problem(first.at, `expected the key "${key}"`, `indent the entries under "${key}:"`);
  const entries = [...read.map(get(top, key), `"${key}"`)].map(([name, { value }]) => {
    const fields = read.map(value, "a cloud");
    const auth = read.map(get(fields, "auth"), '"auth"');
    // A slip in one of these would silently choose another domain or region.
    read.unknownKeys(fields, ["auth", "auth_type", "region_name", "regions", "cacert", "interface"]);
    read.unknownKeys(auth, [
      "auth_url",
      "user_id",
      ...Object.values({ ...passwordAttributes, ...applicationAttributes }).flat(),
    ]);
    const regions = read
      .oneOrMore(get(fields, "regions"), '"regions"')
      .flatMap((item) => read.text(item.kind === "map" ? get(item.fields, "name") : item, "a region") ?? []);
    const settings = toSettings([...scalarsOf(fields), ...scalarsOf(auth)]);
    return [name, { settings, regions }] as const;
  });
  // Before the problems are reported, since Juju's `regions` is a map and would be one.
  if (entries.some(([, { settings }]) => settings.type && !settings.auth_url))
    return { entries: new Map(), warnings: [], hasJujuFormat: true };
  findings.settle(`cannot read ${file}`);
  return { entries: new Map(entries), warnings: findings.warnings, hasJujuFormat: false };
}

function scalarsOf(fields: Fields): [string, string][] {
  return [...fields].flatMap(([key, { value }]) => (value.kind === "scalar" ? [[key, value.text]] : []));
}

/** For each setting, the last one to speak wins. */
export function mergeEntries(...entries: (OpenStackEntry | undefined)[]): OpenStackEntry {
  return {
    settings: Object.assign({}, ...entries.map((entry) => entry?.settings)),
    regions: entries.findLast((entry) => entry?.regions.length)?.regions ?? [],
  };
}

/** `readCertificates` turns the value of `cacert` into PEM text. */
export function toDefinition(entry: OpenStackEntry, readCertificates: (path: string) => string): CloudDefinition {
  const { auth_url: url, region_name: region, cacert, insecure = "", verify = "", profile } = entry.settings;
  if (!url) {
    const why = profile ? `its profile ${quote(profile)} is in no clouds-public.yaml` : "it has no auth_url";
    throw invalid(why, 'give "auth_url" under "auth"');
  }
  if (url.startsWith("https:") && !cacert && (readBoolean(insecure) === true || readBoolean(verify) === false)) {
    throw invalid(
      "it turns off the check of certificates, which grigri always makes",
      "name the cloud's authority in cacert instead",
    );
  }
  const names = [
    ...new Set([region ?? "", ...entry.regions].flatMap((each) => each.split(",").map((name) => name.trim()))),
  ].filter(Boolean);
  const urlIn = (name = ""): string => url.replaceAll("{region_name}", name);
  const endpoint = urlIn(names[0]);
  const kind = (entry.settings.interface ?? entry.settings.endpoint_type ?? "public").replace(/URL$/, "");
  return {
    type: "openstack",
    description: undefined,
    authTypes: ["userpass", "application-credential"],
    endpoint,
    regions: names.map((name) => ({ name, endpoint: urlIn(name) === endpoint ? "" : urlIn(name) })),
    config: kind === "public" ? {} : { "endpoint-type": kind },
    caCertificates: cacert ? readCertificates(cacert).split(/(?<=-----END CERTIFICATE-----\n)/) : [],
  };
}

/** It may lack its secret, which Horizon leaves out of the files that it writes. */
export function toCredential({ settings }: OpenStackEntry): Credential {
  const hasApplication = Object.keys(settings).some((key) => key.startsWith("application_credential_"));
  const type = settings.auth_type ?? (hasApplication ? "v3applicationcredential" : "password");
  const pick = (attributes: Readonly<Record<string, readonly string[]>>): Strings => {
    const pairs = Object.entries(attributes).map(([name, keys]) => [
      name,
      keys.map((key) => settings[key]).find(Boolean),
    ]);
    return Object.fromEntries(pairs.filter(([, value]) => value));
  };
  if (/^(v[23])?password$/.test(type)) return { "auth-type": "userpass", ...pick(passwordAttributes) };
  if (type !== "v3applicationcredential") {
    throw invalid(
      `its auth_type ${quote(type)} is not supported`,
      'make one that is, with "openstack application credential create"',
    );
  }
  const user = settings.application_credential_id ? {} : pick(userAttributes);
  return { "auth-type": "application-credential", ...user, ...pick(applicationAttributes) };
}
