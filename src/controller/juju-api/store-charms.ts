/** Juju's URLs and origins for the store's charms, to and from the parameters of `resolve-charm` and `fetch-charm`. */
import * as z from "zod";
import { hasCode } from "../../base/errors.ts";
import { readBase } from "../../charm/base.ts";
import { joinChannel, type Origin, parseStoreName, splitChannel } from "../../charm/origin.ts";
import { linkTo } from "../../host/charmhub/store.ts";
import { defaultStoreUrl } from "../../model/model-config.ts";
import { refuse } from "./errors.ts";
import * as p from "./params.ts";
import { wireBase } from "./shapes.ts";

export interface Asked {
  readonly channel?: string | undefined;
  readonly revision?: number | undefined;
  readonly base?: string | undefined;
  readonly architecture?: string | undefined;
}

/** Juju writes -1 for whichever the channel has. */
export const revision = z
  .int()
  .default(-1)
  .transform((number) => (number < 0 ? undefined : number));

/** Clients hand an origin's `instance-key` back unread. This one says that the user did not choose the revision. */
const byChannel = "by-channel";

export const askedOrigin = p
  .struct({
    ...{ track: p.text, risk: p.text, branch: p.text, architecture: p.text },
    ...{ revision, base: p.base, "instance-key": p.text },
  })
  .transform(({ revision, base, architecture, "instance-key": key, ...channel }) => ({
    revision,
    // Its channel may name a risk. What is not a base at all is left for the operation to refuse.
    base: base && (readBase(base) ?? base),
    channel: joinChannel(channel) || undefined,
    architecture: architecture || undefined,
    isByChannel: key === byChannel,
  }));

export function isLocal(url: string): boolean {
  return url.startsWith("local:");
}

/** What is asked for outranks what the URL holds. */
export function wantedBy(url: string, asked: Asked = {}): Asked & { readonly name: string } {
  if (/^(local|cs):/.test(url)) refuse(`looking up a "${url.split(":")[0]}:" charm in the store`, "give its name");
  // With `force`, python-libjuju leaves the series empty.
  const named = parseStoreName(url.replace("//", "/"));
  return {
    name: named.name,
    channel: asked.channel,
    revision: asked.revision ?? named.revision,
    base: asked.base ?? named.base,
    architecture: named.architecture ?? asked.architecture,
  };
}

export function wireOrigin({ id, revision, channel, architecture, base }: Origin, isByChannel = false): object {
  return {
    ...{ source: "charm-hub", type: "charm", id, revision, architecture, ...splitChannel(channel) },
    ...(base && { base: wireBase(base) }),
    ...(isByChannel && { "instance-key": byChannel }),
  };
}

/**
 * The store of a model that names none, as a client may be told of it. python-libjuju asks that address itself, so it
 * must be the one that the controller uses. Empty if the controller's is unusable.
 */
export function usualStore(): string {
  try {
    const url = Object.assign(new URL(linkTo(undefined, defaultStoreUrl).url), { username: "", password: "" });
    return url.href.replace(/\/$/, "");
  } catch (error) {
    if (!hasCode(error, "invalid")) throw error;
    return "";
  }
}

export function noStoreBundles(): never {
  return refuse("a bundle from the store, or with its charms, is", 'deploy it with "grigri deploy"');
}
