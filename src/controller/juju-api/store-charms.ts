/** Juju's URLs and origins for the store's charms, to and from the parameters of `resolve-charm` and `fetch-charm`. */
import * as z from "zod";
import { joinChannel, type Origin, parseStoreName, splitChannel } from "../../charm/origin.ts";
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
    ...{ revision, base },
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

export function noStoreBundles(): never {
  return refuse("a bundle from the store, or with its charms, is", 'deploy it with "grigri deploy"');
}
