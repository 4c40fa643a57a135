/** A MAAS cloud's definition and API key, in Juju's forms. No error here quotes any part of a key. */
import { randomUUID } from "node:crypto";
import type { CloudDefinition, Credential } from "../../base/cloud-definition.ts";
import { parseDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import { own } from "../../base/records.ts";
import { closest, suggest } from "../../base/suggest.ts";
import { parseConstraints } from "../../charm/constraints.ts";
import { checkAuthorities } from "../authorities.ts";

export type ApiKey = Readonly<{ consumer: string; token: string; secret: string }>;

export const keyAttribute = "maas-oauth";
export const keyHint =
  'get a key with "sudo maas apikey --username USER" on the MAAS host, or under your name in its web page';

const invalid = (message: string, hint?: string): GrigriError => new GrigriError("invalid", message, { hint });

/** As in `http://maas.example.com:5240/MAAS`, from a browser's address, an API's root or a bare host. */
export function maasUrl(endpoint: string): string {
  const text = endpoint.trim().replace(/^[<"']|[>"']$/g, "");
  const isBare = !/^[a-z][a-z\d+.-]*:\/\//i.test(text);
  const whole = isBare ? `${/^[^/]*:5?443(\/|$)/.test(text) ? "https" : "http"}://${text}` : text;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || /^https?$/.test(url.hostname) || url.username || url.password) {
    throw invalid(
      "a MAAS cloud's endpoint must be the address of its web page, with no user or password",
      "give it as in http://maas.example.com:5240/MAAS",
    );
  }
  if (isBare && !/^[^/]*:\d+(\/|$)/.test(text)) url.port = "5240";
  // Whatever stands before /MAAS belongs to a proxy. MAAS's own pages and API come after it.
  const rest = [/\/MAAS(\/.*)?$/, /\/maas(\/.*)?$/i].find((each) => each.test(url.pathname));
  return `${url.origin}${url.pathname.replace(rest ?? /(\/(api|r|l)(\/.*)?|\/*)$/, "")}/MAAS`;
}

export function readKey(credential: Credential | null): ApiKey {
  // A key holds no blanks, so any came from wrapping or pasting it.
  const text = (credential?.[keyAttribute] ?? "").replaceAll(/\s/g, "");
  if (text === "") throw invalid(`a MAAS credential needs an API key in "${keyAttribute}"`, keyHint);
  const parts = text.split(":").filter(Boolean);
  const [consumer, token, secret] = parts;
  if (consumer && token && secret && parts.length === 3) return { consumer, token, secret };
  throw invalid(
    `a MAAS API key has three parts with colons between them, and this has ${parts.length}`,
    `copy the whole of one key: ${keyHint}`,
  );
}

/** OAuth 1.0 in plain text, which is all that MAAS takes. Each header works once. */
export function authorization({ consumer, token, secret }: ApiKey): string {
  const fields = {
    version: "1.0",
    signature_method: "PLAINTEXT",
    consumer_key: consumer,
    token,
    signature: `&${secret}`,
    nonce: randomUUID(),
    timestamp: `${Math.floor(Date.now() / 1000)}`,
  };
  const pairs = Object.entries(fields).map(([name, value]) => `oauth_${name}="${encodeURIComponent(value)}"`);
  return `OAuth ${pairs.join(", ")}`;
}

export function checkMaasDefinition(name: string, definition: CloudDefinition): void {
  const { endpoint, regions, config } = definition;
  for (const region of regions) maasUrl(region.endpoint || endpoint);
  if (endpoint || regions.length === 0) maasUrl(endpoint);
  const unknown = definition.authTypes.find((type) => type !== "oauth1");
  if (unknown !== undefined) throw invalid(`cloud "${name}" cannot have auth-type "${unknown}"`, 'MAAS takes "oauth1"');
  // The other keys are settings for models, but a slip here would take machines from the wrong pool.
  for (const key of Object.keys(config)) {
    const meant = closest(key.replace(/^(resource-?)?pools?$/, "pool"), ["architecture", "pool", "settling-time"]);
    if (meant && meant !== key) throw invalid(`cloud "${name}" cannot have "${key}"`, `did you mean "${meant}"?`);
  }
  parseConstraints(`arch=${own(config, "architecture") ?? ""}`);
  parseDuration(own(config, "settling-time") || "0");
  checkAuthorities(name, definition);
}

export function checkMaasCredential(credential: Credential): void {
  const { "auth-type": type = "", ...attributes } = credential;
  if (type !== "oauth1")
    throw invalid(`a MAAS credential cannot have auth-type "${type}"`, 'write "auth-type: oauth1"');
  const extra = Object.keys(attributes).find((key) => key !== keyAttribute);
  if (extra !== undefined) throw invalid(`a MAAS credential cannot have "${extra}"`, suggest(extra, [keyAttribute]));
  readKey(credential);
}
