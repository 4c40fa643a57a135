/** An OpenStack cloud's definition and credentials, in Juju's forms. No error here quotes a credential's value. */

import type { CloudDefinition, Credential } from "../../base/cloud-definition.ts";
import { parseDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import { suggest } from "../../base/suggest.ts";
import { checkAuthorities } from "../authorities.ts";

const user = ["username", "user-domain-name", "user-domain-id", "domain-name", "domain-id", "version"];
const attributesOf: Readonly<Record<string, readonly string[]>> = {
  userpass: [...user, "password", "tenant-name", "tenant-id", "project-domain-name", "project-domain-id"],
  "application-credential": [
    ...user,
    "application-credential-id",
    "application-credential-name",
    "application-credential-secret",
  ],
};
const authTypes = Object.keys(attributesOf);
const cloudSettings = {
  architecture: ["amd64", "arm64", "ppc64el", "s390x", "riscv64"],
  "endpoint-type": ["public", "internal", "admin"],
};
export const openStackSecrets = ["password", "application-credential-secret"];

const invalid = (message: string, hint?: string): GrigriError => new GrigriError("invalid", message, { hint });

/** The root of Keystone's v3 API, from any of the ways in which people write its address. */
export function keystoneUrl(endpoint: string): string {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw invalid(
      "an OpenStack cloud's endpoint must be the address of its Keystone",
      "give the value of OS_AUTH_URL, such as https://keystone.example.com:5000/v3",
    );
  }
  return `${url.origin}${url.pathname.replace(/(\/v[23](\.\d+)?(\/auth\/tokens)?)?\/*$/, "")}/v3`;
}

export function checkOpenStackDefinition(name: string, definition: CloudDefinition): void {
  const { endpoint, regions } = definition;
  for (const region of regions) keystoneUrl(region.endpoint || endpoint);
  if (endpoint || regions.length === 0) keystoneUrl(endpoint);
  // Juju's own interview lists "access-key" for every OpenStack, whether it is used or not.
  const unknown = definition.authTypes.find((type) => ![...authTypes, "access-key"].includes(type));
  if (unknown !== undefined) {
    throw invalid(`cloud "${name}" cannot have auth-type "${unknown}"`, suggest(unknown, authTypes));
  }
  for (const [key, choices] of Object.entries(cloudSettings)) {
    const value = own(definition.config, key);
    if (value && !choices.includes(value))
      throw invalid(`cloud "${name}" cannot have that ${key}`, suggest(value, choices));
  }
  parseDuration(own(definition.config, "settling-time") || "0");
  checkAuthorities(name, definition);
}

export function checkOpenStackCredential(credential: Credential): void {
  const { "auth-type": type = "", ...attributes } = credential;
  const allowed = own(attributesOf, type);
  if (!allowed) throw invalid(`an OpenStack credential cannot have auth-type "${type}"`, suggest(type, authTypes));
  const extra = Object.keys(attributes).find((key) => !allowed.includes(key));
  if (extra !== undefined) {
    const meant = extra.replace(/^project-(name|id)$/, "tenant-$1");
    throw invalid(`a credential of auth-type "${type}" cannot have "${extra}"`, suggest(meant, allowed));
  }
  if (!/^(v?3(\.\d+)?)?$/.test(attributes.version ?? "")) {
    throw invalid("only version 3 of Keystone's API is supported", 'remove "version", or set it to 3');
  }
  const byName = attributes["application-credential-name"] && !attributes["application-credential-id"];
  const needed =
    type === "userpass"
      ? [["username"], ["password"], ["tenant-name", "tenant-id"]]
      : [byName ? ["username"] : ["application-credential-id"], ["application-credential-secret"]];
  const missing = needed.filter((choices) => !choices.some((key) => attributes[key]));
  if (missing.length > 0) {
    throw invalid(`this OpenStack credential lacks ${missing.map((choices) => choices.join(" or ")).join(", ")}`);
  }
}

/** The body of a login. A domain that is not given is the other one, or else the stock domain. */
export function loginRequest(credential: Credential): object {
  const domain = (...prefixes: string[]): object => {
    for (const prefix of prefixes) {
      const { [`${prefix}domain-id`]: id, [`${prefix}domain-name`]: name } = credential;
      if (id || name) return id ? { id } : { name };
    }
    return { id: "default" };
  };
  const account = { name: credential.username, domain: domain("user-", "", "project-") };
  if (credential["auth-type"] === "userpass") {
    const { password, "tenant-id": id, "tenant-name": name } = credential;
    const project = id ? { id } : { name, domain: domain("project-", "", "user-") };
    const identity = { methods: ["password"], password: { user: { ...account, password } } };
    return { auth: { identity, scope: { project } } };
  }
  const { "application-credential-id": id, "application-credential-name": name } = credential;
  const secret = credential["application-credential-secret"];
  // It carries its own project, and Keystone refuses a scope.
  const application_credential = id ? { id, secret } : { name, secret, user: account };
  return { auth: { identity: { methods: ["application_credential"], application_credential } } };
}
