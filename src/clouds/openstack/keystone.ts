/** Logs in, finds the services of one region, and proves that they are the ones that were pinned. */
import type { Credential, Place } from "../../base/cloud-definition.ts";
import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import { conform } from "../shape.ts";
import type { HttpReply, Transport } from "../transport.ts";
import { parseObject } from "../words.ts";
import { keystoneUrl, loginRequest, openStackSecrets } from "./credentials.ts";
import { readFault } from "./faults.ts";
import { jsonRequest } from "./http.ts";
import { type TokenRecord, tokenRecord } from "./shapes.ts";

export type Service = "nova" | "neutron" | "glance" | "cinder";

export interface Session {
  readonly token: string;
  /** On the monotonic clock. */
  readonly renewAt: number;
  readonly identity: string;
  readonly project: string;
  /** Each ends with its API's version, and whatever else comes before a collection's name. */
  readonly urls: Readonly<Record<Service, string | undefined>>;
}

/** A Nova with no service token uses ours for as long as a server takes to build. */
const renewEarlyMs = 900_000;

const cinderTypes = ["volumev3", "block-storage", "volumev2", "volume", "block-store"];

export async function logIn(transport: Transport, place: Place): Promise<Session> {
  const { name, settings, credential } = place;
  if (!credential || credential["auth-type"] === "empty") {
    throw new GrigriError("unauthorized", `cloud "${name}" needs a credential`, {
      hint: `run "grigri autoload-credentials" or "grigri add-credential ${name}"`,
    });
  }
  const keystone = keystoneUrl(settings.endpoint ?? "");
  const doing = `log in to cloud "${name}"`;
  const began = performance.now();
  const url = `${keystone}/auth/tokens`;
  const reply = await transport.exchange(jsonRequest(doing, "POST", url, {}, loginRequest(credential)));
  const token = reply.headers["x-subject-token"];
  if (reply.status >= 300 || typeof token !== "string") throw refusal(name, credential, url, reply);
  const record = conform(tokenRecord, parseObject(reply.text)?.token, (detail) => notKeystone(name, url, detail));
  if (!record.project) throw refusal(name, credential, url, reply);
  const { project } = record;
  if (settings.project && ![project.id, project.name].includes(settings.project)) {
    throw new GrigriError("invalid", `the setting "project" does not apply to cloud "${name}"`, {
      hint: "on OpenStack the credential names the project: add one for that project, and choose it with --credential",
    });
  }
  const { region, urls } = readCatalog(record, place, project.id);
  // The id of Keystone's own entry in the catalog outlasts a change of address.
  const issuer = record.catalog.find(({ type }) => type === "identity")?.id ?? new URL(keystone).host;
  const identity = `openstack:${issuer}/${region}/${project.id}`;
  if (settings.identity && settings.identity !== identity) {
    throw new GrigriError(
      "conflict",
      `cloud "${name}" is not the Keystone, region and project that it was first used on`,
      {
        detail: `expected ${settings.identity}, got ${identity}`,
        hint: 'if the credential is now for another project, correct it with "grigri update-credential"',
      },
    );
  }
  // Both times are Keystone's, so this host's clock may be wrong.
  const lifeMs = Date.parse(record.expires_at) - (Date.parse(record.issued_at) || Date.now());
  return { token, renewAt: began + lifeMs - Math.min(renewEarlyMs, lifeMs / 4), identity, project: project.id, urls };
}

function notKeystone(cloud: string, url: string, detail: string): GrigriError {
  return new GrigriError("unreachable", `cannot log in to cloud "${cloud}": ${url} does not answer as Keystone does`, {
    detail,
    hint: "the cloud's endpoint should be the value of OS_AUTH_URL",
  });
}

function refusal(cloud: string, credential: Credential, url: string, reply: HttpReply): GrigriError {
  const secrets = openStackSecrets.map((key) => credential[key] ?? "");
  const message = `cannot log in to cloud "${cloud}"`;
  const { type, words } = reply.status < 300 ? { type: "", words: `HTTP ${reply.status}` } : readFault(reply, secrets);
  if (reply.status >= 500 || reply.status === 429) return new GrigriError("unavailable", message, { detail: words });
  if (reply.headers["openstack-auth-receipt"]) {
    return new GrigriError("unauthorized", `${message}: the user needs a second factor`, {
      hint: `make an application credential, and give it to "grigri update-credential ${cloud}"`,
    });
  }
  const isPassword = credential["auth-type"] === "userpass";
  // The login of an application credential that was deleted gives 404.
  if (type === "" || (isPassword && reply.status === 404)) return notKeystone(cloud, url, words);
  const cause = isPassword
    ? "the password, the user, the project or a domain is wrong, or the user has no role in the project"
    : "the application credential is wrong, has expired or was deleted";
  return new GrigriError("unauthorized", message, {
    detail: words,
    hint: `${cause}; correct it with "grigri update-credential ${cloud}"`,
  });
}

function readCatalog(
  { catalog }: TokenRecord,
  { settings }: Place,
  project: string,
): Pick<Session, "urls"> & { region: string } {
  const kind = settings["endpoint-type"] || "public";
  const endpoints = catalog.flatMap(({ type, endpoints }) =>
    endpoints
      .filter((endpoint) => endpoint.interface === kind && /^https?:/.test(endpoint.url) && URL.canParse(endpoint.url))
      .map(({ url, region_id, region }) => ({
        type,
        url: new URL(url).href.replace(/\/+$/, ""),
        region: region_id ?? region ?? "",
      })),
  );
  const regions = [...new Set(endpoints.filter(({ type }) => type === "compute").map(({ region }) => region))];
  if (regions.length === 0) throw new GrigriError("not-found", `the cloud's catalog has no ${kind} endpoint of Nova`);
  const wanted = settings.region ?? "default";
  // A cloud that lists no regions has one called "default".
  const region = wanted === "default" && regions.length === 1 ? regions[0] : regions.find((each) => each === wanted);
  if (region === undefined) throw notFound("in the cloud's catalog, region", wanted, regions);
  const find = (...types: string[]): string | undefined =>
    types.flatMap((type) => endpoints.filter((each) => each.type === type && each.region === region))[0]?.url;
  const urls = {
    nova: atVersion(find("compute"), "v2.1"),
    neutron: atVersion(find("network"), "v2.0"),
    glance: atVersion(find("image"), "v2"),
    cinder: atVersion(find(...cinderTypes), "v3")?.replace(/\/v3$/, `$&/${project}`),
  };
  return { region, urls };
}

/**
 * A catalog may name no version, or an older one that is served beside ours. Nova's `/v2` ignores microversions, and so
 * would not say which volumes a delete takes with it.
 */
function atVersion(url: string | undefined, version: string): string | undefined {
  if (url === undefined) return undefined;
  const { origin, pathname } = new URL(url);
  const [, before, project = ""] = /^(.*)\/v\d[\d.]*(\/[^/]+)?$/.exec(pathname) ?? [];
  return before === undefined ? `${url}/${version}` : `${origin}${before}/${version}${project}`;
}
