/** Juju's `clouds.yaml` and `credentials.yaml`. No message quotes a value from them, since any may be a secret. */

import type { CloudDefinition, Credential } from "../base/cloud-definition.ts";
import { GrigriError } from "../base/errors.ts";
import { closest, suggest } from "../base/suggest.ts";
import { Findings, invalid, quote } from "./findings.ts";
import { publicCloudIdentifiers, publicCloudSecrets } from "./public-clouds.ts";
import { readBareScalar } from "./scalars.ts";
import { type Fields, get, type Tree, TreeReader } from "./tree.ts";
import { readTree, writeYaml } from "./yaml.ts";

const formatKey = "grigri-format";
const format = 1;

const cloudKeys = ["type", "description", "auth-types", "endpoint", "regions", "config", "ca-certificates"];
const defaultKeys = ["default-credential", "default-region"];

/** Each holds PEM text, or the path of a file that does. */
export const pemAttributes: readonly string[] = ["server-cert", "client-cert", "client-key"];
const openStackAttributes = `username password tenant-name tenant-id version domain-name domain-id user-domain-name
  user-domain-id project-domain-name project-domain-id application-credential-id application-credential-name
  application-credential-secret`.split(/\s+/);
export const knownAttributes: readonly string[] = [
  "auth-type",
  "trust-token",
  "trust-password",
  "maas-oauth",
  ...pemAttributes,
  ...openStackAttributes,
  ...publicCloudIdentifiers,
  ...publicCloudSecrets,
];

export interface CloudCredentials {
  readonly defaultCredential: string | undefined;
  readonly defaultRegion: string | undefined;
  readonly named: Readonly<Record<string, Credential>>;
}

export function checkName(kind: "cloud" | "credential", name: string): void {
  const isValid = kind === "cloud" ? /^[a-z\d][\w.-]{0,62}$/i.test(name) : /^[a-z\d][\w.@+-]{0,127}$/i.test(name);
  if (isValid && !defaultKeys.includes(name)) return;
  throw invalid(`that is not a valid ${kind} name`, "use letters, digits, hyphens, dots and underscores");
}

/** Undefined if there is none. Restores the line breaks, which YAML folds away when the `|` is left out. */
export function readPem(text: string): string | undefined {
  const blocks = [...text.matchAll(/-----BEGIN ([A-Z ]+)-----([\w+/=\s]+)-----END \1-----/g)].map(([, label, body]) => {
    const lines = body?.replaceAll(/\s/g, "").match(/.{1,64}/g) ?? [];
    return [`-----BEGIN ${label}-----`, ...lines, `-----END ${label}-----\n`].join("\n");
  });
  return blocks.join("") || undefined;
}

/** The entries under the file's one top key. */
function readSection(text: string, file: string, key: string, read: TreeReader): Fields {
  const tree = readTree(text, file, read.findings);
  const top = read.map(tree, "the file");
  const version = read.count(get(top, formatKey), formatKey) ?? format;
  if (version > format) {
    throw new GrigriError("newer-format", `cannot read ${file}: it has format ${version}, newer than ${format}`, {
      hint: "a newer grigri wrote it; upgrade this one",
    });
  }
  for (const [name, { at, value }] of top) {
    if (name === key || name === formatKey) continue;
    const isOtherFile = name === "clouds" || name === "credentials";
    // One file may serve both add-cloud and add-credential.
    if (top.has(key) && (isOtherFile || value.kind !== "map")) continue;
    let hint = `indent the entries under a line "${key}:"`;
    if (isOtherFile) hint = `this is a file of ${name}, which add-${name.slice(0, -1)} reads`;
    else if (closest(name, [key])) hint = `did you mean "${key}"?`;
    if (!top.has(key) || !get(top, key)) read.findings.problem(at, `expected the key "${key}"`, hint);
  }
  return read.map(get(top, key), `"${key}"`);
}

function readCloud(fields: Fields, at: string, read: TreeReader): CloudDefinition {
  const text = (from: Fields, key: string): string => read.text(get(from, key), `"${key}"`)?.trim() ?? "";
  const items = (key: string): readonly Tree[] => read.oneOrMore(get(fields, key), `"${key}"`);
  const entries = (key: string): Fields => read.map(get(fields, key), `"${key}"`);
  read.warnOfUnknownKeys(fields, cloudKeys);
  if (!get(fields, "type")) read.findings.problem(at, 'the cloud has no "type"', 'indent "type: lxd" under its name');
  const certificate = (value: string): string => {
    const pem = readPem(value);
    if (pem) return pem;
    throw invalid("this is not a PEM certificate", 'paste the whole certificate, indented under "- |"');
  };
  return {
    type: text(fields, "type"),
    description: text(fields, "description") || undefined,
    authTypes: items("auth-types").flatMap((item) => read.text(item, "an auth type")?.match(/[^\s,]+/g) ?? []),
    endpoint: text(fields, "endpoint"),
    regions: [...entries("regions")].map(([name, { value }]) => {
      const region = read.map(value, `region ${quote(name)}`);
      read.warnOfUnknownKeys(region, ["endpoint"]);
      return { name, endpoint: text(region, "endpoint") };
    }),
    config: Object.fromEntries(
      [...entries("config")].map(([name, { value }]) => [name, read.text(value, quote(name)) ?? ""]),
    ),
    caCertificates: items("ca-certificates").flatMap((item) => read.parsed(item, "a certificate", certificate) ?? []),
  };
}

/** What `check` throws about a well-formed cloud is reported at that cloud's line. */
export function parseClouds(
  text: string,
  file: string,
  check?: (name: string, definition: CloudDefinition) => void,
): { clouds: Record<string, CloudDefinition>; warnings: string[] } {
  const findings = new Findings();
  const read = new TreeReader(findings);
  const clouds = [...readSection(text, file, "clouds", read)].map(([name, { at, value }]) => {
    const before = findings.problems.length;
    findings.attempt(at, () => checkName("cloud", name));
    const definition = readCloud(read.map(value, "a cloud"), at, read);
    if (findings.problems.length === before) findings.attempt(at, () => check?.(name, definition));
    return [name, definition];
  });
  findings.settle(`cannot read ${file}`);
  return { clouds: Object.fromEntries(clouds), warnings: findings.warnings };
}

export interface CredentialReading {
  /** Others are left out. */
  wanted?(cloud: string, name: string): boolean;
  /** Turns the value of one of `pemAttributes` into its text. */
  pem?(attribute: string, value: string): string;
  check?(cloud: string, credential: Credential): void;
}

function likelyAuthType(fields: Fields): string {
  if (fields.has("maas-oauth")) return "oauth1";
  if (fields.has("application-credential-secret")) return "application-credential";
  return fields.has("password") ? "userpass" : fields.has("client-cert") ? "certificate" : "interactive";
}

function readCredential(tree: Tree, at: string, read: TreeReader, pem: CredentialReading["pem"]): Credential {
  if (tree.kind !== "map") {
    read.findings.problem(at, "expected a credential's name", 'nest cloud, then name, then "auth-type" and the rest');
    return {};
  }
  const { fields } = tree;
  read.unknownKeys(fields, knownAttributes);
  if (!get(fields, "auth-type")) {
    read.findings.problem(at, 'the credential has no "auth-type"', `add "auth-type: ${likelyAuthType(fields)}"`);
  }
  const attributes = [...fields].flatMap(([key, field]) => {
    if (!/^[a-z][a-z\d-]{0,39}$/i.test(key)) {
      read.findings.problem(field.at, "this is not an attribute's name", "put a space after the colon");
      return [];
    }
    const value = read.parsed(field.value, `"${key}"`, (text) =>
      pem && text && pemAttributes.includes(key) ? pem(key, text) : text,
    );
    // These hold no blanks, so any came from wrapping or pasting them.
    return value ? [[key, ["trust-token", "maas-oauth"].includes(key) ? value.replaceAll(/\s/g, "") : value]] : [];
  });
  return Object.fromEntries(attributes);
}

export function parseCredentials(
  text: string,
  file: string,
  { wanted, pem, check }: CredentialReading = {},
): { credentials: Record<string, CloudCredentials>; warnings: string[] } {
  const findings = new Findings();
  const read = new TreeReader(findings);
  const credentials = [...readSection(text, file, "credentials", read)].map(([cloud, section]) => {
    const fields = read.map(section.value, "a cloud's credentials");
    const named = [...fields].flatMap(([name, { at, value }]) => {
      if (defaultKeys.includes(name) || (value.kind === "map" && wanted?.(cloud, name) === false)) return [];
      const likely = value.kind === "scalar" && closest(name, defaultKeys);
      if (likely) return findings.problem(at, `unknown key ${quote(name)}`, `did you mean "${likely}"?`) ?? [];
      const before = findings.problems.length;
      const credential = readCredential(value, at, read, pem);
      if (findings.problems.length > before) return [];
      findings.attempt(at, () => {
        checkName("credential", name);
        check?.(cloud, credential);
      });
      return [[name, credential]];
    });
    const [defaultCredential, defaultRegion] = defaultKeys.map((key) => read.text(get(fields, key), `"${key}"`));
    if (defaultCredential && !fields.has(defaultCredential)) {
      const names = [...fields].filter(([, { value }]) => value.kind === "map").map(([name]) => name);
      const at = fields.get("default-credential")?.at ?? file;
      findings.slip(
        at,
        "default-credential names no credential in this file",
        suggest(defaultCredential, names) ?? "remove the line",
      );
    }
    return [cloud, { defaultCredential, defaultRegion, named: Object.fromEntries(named) }];
  });
  findings.settle(`cannot read ${file}`);
  return { credentials: Object.fromEntries(credentials), warnings: findings.warnings };
}

/** A cloud as its file spells it. `regions` is a Map, because the first is the default and a name may be a number. */
export function cloudEntry(cloud: CloudDefinition): Record<string, unknown> {
  const regions = new Map(cloud.regions.map(({ name, endpoint }) => [name, endpoint ? { endpoint } : {}]));
  return {
    type: cloud.type,
    ...(cloud.description && { description: cloud.description }),
    ...(cloud.authTypes.length > 0 && { "auth-types": cloud.authTypes }),
    ...(cloud.endpoint && { endpoint: cloud.endpoint }),
    ...(regions.size > 0 && { regions }),
    ...(Object.keys(cloud.config).length > 0 && { config: cloud.config }),
    ...(cloud.caCertificates.length > 0 && { "ca-certificates": cloud.caCertificates }),
  };
}

/** Keeps order, and keeps as text whatever would not be spelt the same again, such as the password `0123`. */
function faithful(tree: Tree): unknown {
  if (tree.kind === "null") return null;
  if (tree.kind === "list") return tree.items.map(faithful);
  if (tree.kind === "map") return new Map([...tree.fields].map(([key, { value }]) => [key, faithful(value)]));
  const value = readBareScalar(tree.text);
  return tree.bare && `${value}` === tree.text ? value : tree.text;
}

/** The keys that lead to an entry, and its new value. Undefined deletes it, and any map that it leaves empty. */
export type Edit = readonly [keys: readonly string[], value: unknown];

function edited(node: unknown, [[key, ...rest], value]: Edit): unknown {
  if (key === undefined) return value;
  const map = new Map(node instanceof Map ? node : []);
  const child = edited(map.get(key), [rest, value]);
  if (child === undefined) map.delete(key);
  else map.set(key, child);
  return map.size > 0 ? map : undefined;
}

/** Either file's text after the edits. Keys that we do not know are kept; comments are not. */
export function editCloudFile(text: string, file: string, edits: readonly Edit[]): string {
  const findings = new Findings();
  const tree = readTree(text, file, findings);
  findings.settle(`cannot read ${file}`);
  const stamp: Edit = [[formatKey], format];
  return writeYaml([stamp, ...edits].reduce(edited, tree && faithful(tree)));
}
