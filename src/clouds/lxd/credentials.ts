/** An LXD cloud's definition and credentials, in Juju's forms. No error here quotes a value. */
import { createPrivateKey, X509Certificate } from "node:crypto";
import type { CloudDefinition, Credential } from "../../base/cloud-definition.ts";
import { GrigriError } from "../../base/errors.ts";
import { suggest } from "../../base/suggest.ts";
import { parseEndpoint } from "./endpoint.ts";

/** Juju files a trust token under "interactive". */
const authTypes = ["certificate", "interactive", "trust-token", "empty"];
const certificateAttributes = ["client-cert", "client-key", "server-cert"];
export const lxdSecrets = ["client-key", "trust-token", "trust-password"];

export const newTokenHint =
  'on the server, run "lxc config trust add --name grigri" (or "incus config trust add grigri") for a new token';

export interface TlsKeys {
  readonly cert: string;
  readonly key: string;
  /** SHA-256 of the one certificate that the server may show. */
  readonly serverFingerprint: string;
}

export interface Token {
  readonly text: string;
  readonly serverFingerprint: string;
  /** Made by `lxc auth identity create`, and redeemed at another URL. */
  readonly forIdentity: boolean;
}

const invalid = (message: string, hint?: string): GrigriError => new GrigriError("invalid", message, { hint });

export function checkLxdDefinition(name: string, definition: CloudDefinition): void {
  for (const { endpoint } of [definition, ...definition.regions]) parseEndpoint(endpoint);
  const unknown = definition.authTypes.find((type) => !authTypes.includes(type));
  if (unknown !== undefined) {
    throw invalid(`cloud "${name}" cannot have auth-type "${unknown}"`, suggest(unknown, authTypes));
  }
  if (definition.caCertificates.length > 0) {
    throw invalid(
      `cloud "${name}" cannot have ca-certificates`,
      "an LXD server is known by its own certificate: give that as the credential's server-cert",
    );
  }
}

export function checkLxdCredential(credential: Credential): void {
  const { "auth-type": type = "", ...attributes } = credential;
  if (!authTypes.includes(type))
    throw invalid(`an LXD credential cannot have auth-type "${type}"`, suggest(type, authTypes));
  if ("trust-password" in attributes) throw invalid("trust-password is not supported: use trust-token", newTokenHint);
  const byToken = type !== "empty" && (type !== "certificate" || "trust-token" in attributes);
  const expected = type === "empty" ? [] : byToken ? ["trust-token"] : certificateAttributes;
  const extra = Object.keys(attributes).find((key) => !expected.includes(key));
  if (extra !== undefined) throw invalid(`this LXD credential cannot have "${extra}"`, suggest(extra, expected));
  const missing = expected.filter((key) => !attributes[key]);
  if (missing.length > 0) throw invalid(`this LXD credential lacks ${missing.join(", ")}`);
  if (byToken) readToken(attributes["trust-token"] ?? "");
  else if (type === "certificate") readKeys(credential);
}

export function readKeys(credential: Credential): TlsKeys {
  const read = <T>(attribute: string, parse: (pem: string) => T): T => {
    try {
      return parse(credential[attribute] ?? "");
    } catch {
      throw invalid(
        `the credential's ${attribute} cannot be read`,
        'give its PEM text, from "-----BEGIN", with no passphrase',
      );
    }
  };
  const client = read("client-cert", (pem) => new X509Certificate(pem));
  const server = read("server-cert", (pem) => new X509Certificate(pem));
  if (!client.checkPrivateKey(read("client-key", createPrivateKey))) {
    throw invalid("the credential's client-key is not the key of its client-cert");
  }
  return { cert: client.toString(), key: credential["client-key"] ?? "", serverFingerprint: fingerprintOf(server) };
}

export function readToken(written: string): Token {
  const text = written.trim();
  let fields: Partial<Record<string, unknown>> | null = null;
  try {
    fields = JSON.parse(Buffer.from(text, "base64").toString());
  } catch {
    // Reported below. The parser's message would quote the token.
  }
  if (!fields?.secret || typeof fields.fingerprint !== "string" || !/^[0-9a-f]{64}$/.test(fields.fingerprint)) {
    throw invalid("the trust-token is not an LXD token, or is cut short", newTokenHint);
  }
  return { text, serverFingerprint: fields.fingerprint, forIdentity: Boolean(fields.type) };
}

/** As LXD prints it. */
export function fingerprintOf(certificate: X509Certificate): string {
  return certificate.fingerprint256.replaceAll(":", "").toLowerCase();
}
