/** Asks the store which revision a name, a channel and a base stand for. Nothing is downloaded. */
import { randomUUID } from "node:crypto";
import { GrigriError } from "../../base/errors.ts";
import { compareNames } from "../../base/names.ts";
import { parseBase } from "../../charm/base.ts";
import { joinChannel, type Origin, parseChannel, risks, splitChannel } from "../../charm/origin.ts";
import { call } from "./http.ts";
import {
  type Download,
  type Entity,
  entityFields,
  refreshReply,
  type StoreBase,
  type StoreFault,
  type StoreResource,
} from "./shapes.ts";
import type { StoreLink } from "./store.ts";

export interface Wanted {
  /** Bare, as `parseStoreName` gives it. */
  readonly name: string;
  /** By default, the stable one of the charm's default track. */
  readonly channel?: string | undefined;
  /** With a revision, the channel says only what to follow later, and which resources to take. */
  readonly revision?: number | undefined;
  readonly base?: string | undefined;
  readonly architecture: string;
  /** Without a base, the first of these that has a release is taken, or else the store's first. */
  readonly preferredBases?: readonly string[] | undefined;
  /** If the base has no release, take another's. */
  readonly force?: boolean | undefined;
  /** The flag that sets `force`, for the hint. */
  readonly forceFlag?: string;
}

export interface Release {
  readonly kind: "charm" | "bundle";
  readonly origin: Origin;
  /** That of the archive, and so the hash by which a controller knows the charm. */
  readonly sha256: string;
  readonly download: Download;
  /** Those released with it. */
  readonly resources: readonly StoreResource[];
  /** It was chosen by revision, and its channel has no release: that may be a slip, or a channel since closed. */
  readonly isChannelEmpty: boolean;
  /** For `definitionOf`. */
  readonly summary: Pick<Entity, "metadata-yaml" | "config-yaml" | "bases">;
}

const mostBasesTried = 8;

type Answer = { error: StoreFault } | { charm: Entity; "effective-channel": string };

async function ask(store: StoreLink, name: string, choice: object): Promise<Answer> {
  const action = { action: "install", "instance-key": randomUUID(), name, ...choice };
  const body = { context: [], actions: [action], fields: entityFields };
  return (await call(store, `look up "${name}"`, "refresh", refreshReply, body)).results[0];
}

/** As in `ubuntu@24.04`. Undefined for what runs on any. */
export function baseName({ name, channel }: StoreBase): string | undefined {
  return [name, channel].includes("all") ? undefined : `${name}@${channel.split("/")[0]}`;
}

/** The store leaves the track "latest" out of a channel's name. From a user, that would mean the default track. */
const withTrack = (channel: string): string =>
  risks.includes(channel.split("/")[0] ?? "") ? `latest/${channel}` : channel;

/** What the store says it has instead. Without a track, `channel` may be on any, since the default one is not told. */
function releasesNear({ extra }: StoreFault, channel = "stable"): { channel: string; base: StoreBase }[] {
  const { track } = splitChannel(channel);
  return (extra?.releases ?? []).flatMap(({ channel: name, base }) => {
    const full = withTrack(name);
    return base && (!track || full.startsWith(`${track}/`)) ? [{ channel: full, base }] : [];
  });
}

/** Those for the wanted architecture, the best first. */
function rank(bases: readonly StoreBase[], wanted: Wanted): string[] {
  const names = bases
    .filter(({ architecture }) => [wanted.architecture, "all"].includes(architecture))
    .flatMap((base) => baseName(base) ?? []);
  const preferred = [wanted.base ?? "", ...(wanted.preferredBases ?? [])].filter((base) => names.includes(base));
  return [...new Set([...preferred, ...names])];
}

function inChannel(
  store: StoreLink,
  { name, channel = "stable", architecture }: Wanted,
  base?: string,
): Promise<Answer> {
  const [system, version] = base?.split("@") ?? ["NA", "NA"];
  return ask(store, name, { channel, base: { name: system, channel: version, architecture } });
}

const blamesBase = (answer: Answer): boolean =>
  "error" in answer && ["revision-not-found", "invalid-charm-base"].includes(answer.error.code);

/** Asked with no base, the store refuses, and lists some. For a branch it lists only the other channels' releases. */
async function byChannel(store: StoreLink, wanted: Wanted): Promise<{ answer: Answer; base?: string | undefined }> {
  const hoped = wanted.base ?? wanted.preferredBases?.[0];
  if (hoped) {
    const answer = await inChannel(store, wanted, hoped);
    if (!blamesBase(answer) || (wanted.base && !wanted.force)) return { answer, base: hoped };
  }
  const first = await inChannel(store, wanted);
  if (!("error" in first)) return { answer: first, base: rank(first.charm.bases, wanted)[0] };
  const near = releasesNear(first.error, wanted.channel).map(({ base }) => base);
  const bases = rank([...(first.error.extra?.["default-bases"] ?? []), ...near], wanted);
  for (const base of bases.filter((each) => each !== hoped).slice(0, mostBasesTried)) {
    const answer = await inChannel(store, wanted, base);
    if (!blamesBase(answer)) return { answer, base };
  }
  return { answer: first };
}

export function unknownName(name: string, detail: string | undefined): GrigriError {
  return new GrigriError("not-found", `the store has no charm or bundle "${name}"`, {
    detail,
    hint: `run "grigri find ${name}" to search it; the path of a local one starts with ./ or /`,
  });
}

function refusal(fault: StoreFault, wanted: Wanted): GrigriError {
  const { code, message, extra } = fault;
  const { name, revision, channel = "stable", base, architecture } = wanted;
  if (["name-not-found", "id-not-found", "not-found"].includes(code)) return unknownName(name, message);
  if (!/^(revision-not-found|channel-not-found|invalid-channel|invalid-charm-base)$/.test(code))
    return new GrigriError("invalid", `cannot look up "${name}": the store refused`, { detail: message || code });
  const places = new Map<string, Set<string>>();
  const defaults = (extra?.["default-bases"] ?? []).map((each) => ({ channel, base: each }));
  const releases = (extra?.releases ?? []).map((each) => ({ ...each, channel: withTrack(each.channel) }));
  for (const release of [...releases, ...defaults]) {
    const place = release.base ? `${baseName(release.base) ?? "any base"} (${release.base.architecture})` : "any base";
    places.set(release.channel, (places.get(release.channel) ?? new Set<string>()).add(place));
  }
  const lines = [...places].map(([each, bases]) => `  ${each}: ${[...bases].sort(compareNames).join(", ")}`);
  lines.sort(compareNames);
  const { risk } = splitChannel(channel);
  const others = releasesNear(fault, channel).filter((each) => each.channel.endsWith(`/${risk}`));
  const [forced] =
    base && !wanted.force
      ? rank(
          others.map((each) => each.base),
          wanted,
        )
      : [];
  const which = new Set(others.map((each) => each.channel)).size > 1 ? "one for another base" : `the one for ${forced}`;
  if (forced) lines.push(`or add ${wanted.forceFlag ?? "--force"} to take ${which}`);
  const missing =
    revision === undefined
      ? `no release in channel ${channel} for ${base ? `${base} on ` : ""}${architecture}`
      : `no revision ${revision}`;
  return new GrigriError("not-found", `"${name}" has ${missing}`, {
    hint:
      lines.length > 0
        ? ["choose a channel and a base that it has:", ...lines].join("\n")
        : `run "grigri info ${name}" to see its releases`,
  });
}

export async function resolveRelease(store: StoreLink, given: Wanted): Promise<Release> {
  const wanted = {
    ...given,
    channel: given.channel === undefined ? undefined : parseChannel(given.channel),
    base: given.base === undefined ? undefined : parseBase(given.base),
  };
  const { name, revision, architecture } = wanted;
  const found =
    revision === undefined
      ? await byChannel(store, wanted)
      : { answer: await ask(store, name, { revision, base: null }) };
  if ("error" in found.answer) throw refusal(found.answer.error, wanted);
  const { type: kind, id, download, ...charm } = found.answer.charm;
  const base = revision === undefined ? found.base : rank(charm.bases, wanted)[0];
  // Resources are released into channels, and a revision may be in several.
  const tracked = revision !== undefined && kind === "charm" ? await inChannel(store, wanted, base) : found.answer;
  const released = "error" in tracked ? undefined : tracked;
  // A channel that has no release of its own is still the one to follow, so only the track is taken from the reply.
  const asked = splitChannel(wanted.channel ?? "stable");
  const track = asked.track ?? splitChannel(released?.["effective-channel"] || "stable").track ?? "latest";
  const channel = joinChannel({ ...asked, track });
  return {
    kind,
    origin: { name: charm.name, id, channel, revision: charm.revision, architecture, ...(base && { base }) },
    sha256: download["hash-sha-256"],
    download,
    resources:
      released && (wanted.channel || charm.resources.length === 0) ? released.charm.resources : charm.resources,
    isChannelEmpty: released === undefined,
    summary: charm,
  };
}

export async function resolveResource(
  store: StoreLink,
  origin: Pick<Origin, "name" | "revision">,
  name: string,
  revision: number,
): Promise<StoreResource> {
  const choice = { revision: origin.revision, base: null, "resource-revisions": [{ name, revision }] };
  const answer = await ask(store, origin.name, choice);
  const resources = "error" in answer ? [] : answer.charm.resources;
  const found = resources.find((each) => each.name === name && each.revision === revision);
  if (found) return found;
  throw new GrigriError(
    "not-found",
    `the store has no revision ${revision} of resource "${name}" of "${origin.name}"`,
    {
      detail: "error" in answer ? answer.error.message : undefined,
      hint: `run "grigri charm-resources ${origin.name}" to see the released ones`,
    },
  );
}
