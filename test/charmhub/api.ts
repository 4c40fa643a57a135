/** Charmhub's `refresh`, `info` and `find`. As there, a reply has only the fields that were asked for. */
import * as z from "zod";
import { type Catalogue, channelName, describeRelease, type Package, type Release, releasesIn } from "./catalogue.ts";

export type Reply = readonly [status: number, body: object];

export const refusal = (status: number, code: string, message: string): Reply => [
  status,
  { "error-list": [{ code, message }] },
];

/** Keeps the dotted paths, through arrays too. */
function pick(value: unknown, fields: readonly string[]): unknown {
  if (fields.includes("") || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => pick(each, fields));
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const rest = fields
      .filter((field) => `${field}.`.startsWith(`${key}.`))
      .map((field) => field.slice(key.length + 1));
    return rest.length > 0 ? [[key, pick(inner, rest)]] : [];
  });
  return Object.fromEntries(entries);
}

const action = z
  .strictObject({
    action: z.enum(["install", "download"]),
    "instance-key": z.string(),
    name: z.string(),
    channel: z.string().optional(),
    revision: z.int().optional(),
    base: z.strictObject({ name: z.string(), channel: z.string(), architecture: z.string() }).nullable(),
    "resource-revisions": z.array(z.strictObject({ name: z.string(), revision: z.int() })).optional(),
  })
  .refine(({ channel, revision, base }) => (revision === undefined ? base !== null : channel === undefined));

const refreshFields = `bases config-yaml created-at download id license metadata-yaml name publisher resources revision
  summary type version`.split(/\s+/);

const refreshRequest = z.strictObject({
  context: z.array(z.unknown()),
  actions: z.array(action),
  fields: z.array(z.enum(refreshFields)),
});

const isOnBranch = ({ channel }: Release): boolean => channel.split("/").length > 2;

function install(held: Package | undefined, asked: z.output<typeof action>, fields: string[]): object {
  const fail = (code: string, message: string, extra = {}): object => ({
    result: "error",
    charm: null,
    error: { code, message, extra },
  });
  if (!held) return fail("name-not-found", `The Charm with the given name ${asked.name} was not found.`);
  const { type, id, name, result } = held;
  const give = (found: object, resources: unknown, channel: string | null): object => ({
    result: asked.action,
    id,
    "effective-channel": channel,
    charm: pick({ ...result, ...found, type, id, name, resources }, fields),
  });
  const { base, channel = "stable", "resource-revisions": pins = [] } = asked;
  if (asked.revision !== undefined || !base) {
    const found = held.revisions.find(({ revision }) => revision === asked.revision);
    if (!found) return fail("revision-not-found", "No such revision.");
    const pinned = pins.map((pin) => held.resources.find((it) => it.name === pin.name && it.revision === pin.revision));
    return pinned.includes(undefined)
      ? fail("charm-resource-not-found", "No such resource.")
      : give(found, pinned, null);
  }
  const built = releasesIn(held, channel).filter((it) => [base.architecture, "all"].includes(it.base.architecture));
  const found = built.find(
    (it) => it.base.name === "all" || (it.base.name === base.name && it.base.channel === base.channel),
  );
  if (found) return give(found.revision, found.resources, channelName(found));
  if (base.name === "NA" && built.some((it) => !isOnBranch(it))) {
    const bases = built.map((it) => ({ ...it.base, architecture: base.architecture }));
    return fail("invalid-charm-base", "Invalid base.", { "default-bases": bases });
  }
  const releases = held.releases
    .filter((it) => !isOnBranch(it))
    .map((it) => ({ base: it.base, channel: channelName(it) }));
  return fail("revision-not-found", "No revision was found in the Store.", { releases });
}

export function refresh({ packages }: Catalogue, body: unknown): Reply {
  const parsed = refreshRequest.safeParse(body);
  if (!parsed.success) return refusal(400, "api-error", parsed.error.message);
  const results = parsed.data.actions.map((asked) => ({
    "instance-key": asked["instance-key"],
    name: asked.name,
    ...install(packages.get(asked.name), asked, parsed.data.fields),
  }));
  return [200, { results, "error-list": [] }];
}

function describe(held: Package, query: URLSearchParams): unknown {
  const { type, id, name, result, releases } = held;
  const best = releasesIn(held, query.get("channel") ?? "edge");
  const usual = query.has("channel") ? best[0] : (best.findLast(() => true) ?? releases[0]);
  const whole = {
    type,
    id,
    name,
    result,
    "channel-map": releases.map(describeRelease),
    "default-release": usual ? describeRelease(releases.find(({ channel }) => channel === usual.channel) ?? usual) : {},
  };
  return pick(whole, ["type", "id", "name", ...(query.get("fields")?.split(",") ?? [])]);
}

export function info({ packages }: Catalogue, name: string, query: URLSearchParams): Reply {
  const held = packages.get(name);
  if (!held) return refusal(404, "not-found", `No charm or bundle with name '${name}'.`);
  return [200, describe(held, query) as object];
}

export function find({ packages }: Catalogue, query: URLSearchParams): Reply {
  const has = (value: unknown, key: string): boolean =>
    JSON.stringify(value)
      .toLowerCase()
      .includes((query.get(key) ?? "").toLowerCase());
  const found = [...packages.values()].filter(
    ({ name, type, result }) =>
      has([name, result.summary], "q") &&
      has(type, "type") &&
      has(result.categories, "category") &&
      has(result.publisher, "publisher"),
  );
  return [200, { results: found.map((held) => describe(held, query)) }];
}
