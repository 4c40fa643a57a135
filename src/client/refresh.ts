/** Finds an application's next charm in the store. */
import { GrigriError } from "../base/errors.ts";
import { own } from "../base/records.ts";
import { joinChannel, type StoreName, splitChannel } from "../charm/origin.ts";
import { resolveRelease } from "../host/charmhub/resolve.ts";
import type { ApplicationCharm } from "../protocol/refresh.ts";
import { fetchRelease, type ResourceChoices, type StoreCharm } from "./charmhub/fetch.ts";
import type { Store } from "./charmhub/store.ts";

export interface StoreRefresh {
  /** Another charm's name in the store. */
  readonly switchTo?: StoreName | undefined;
  readonly channel?: string | undefined;
  readonly revision?: number | undefined;
  readonly base?: string | undefined;
  readonly forceBase: boolean;
  readonly resources: ResourceChoices;
}

/** Its resources are those to change. As in Juju, a file that a user has uploaded stays until it is named. */
export async function fetchNextCharm(
  store: Store,
  current: ApplicationCharm,
  asked: StoreRefresh,
): Promise<StoreCharm> {
  const other = asked.switchTo;
  if (other?.architecture && other.architecture !== current.architecture) {
    throw new GrigriError("conflict", `the application runs on ${current.architecture}, not ${other.architecture}`, {
      hint: `write --switch ${other.name}`,
    });
  }
  const name = other?.name ?? current.origin?.name ?? current.definition.name;
  const origin = current.origin?.name === name ? current.origin : undefined;
  const release = await resolveRelease(store, {
    name,
    channel: nextChannel(origin?.channel, asked.channel),
    revision: asked.revision ?? other?.revision,
    base: asked.base ?? other?.base ?? origin?.base ?? current.base,
    architecture: current.architecture,
    force: asked.forceBase,
    forceFlag: "--force-base",
  });
  const kept = Object.entries(current.resources).filter(([resource, { revision, sha256 }]) => {
    const released = origin && release.resources.find((each) => each.name === resource);
    return revision === null || (released?.revision === revision && released.download["hash-sha-256"] === sha256);
  });
  const left = kept
    .filter(([resource]) => own(asked.resources, resource) === undefined)
    .map(([resource]) => [resource, null]);
  return fetchRelease(store, release, { ...asked.resources, ...Object.fromEntries(left) });
}

/** A bare risk stays on the track that is being followed. */
export function nextChannel(followed: string | undefined, asked: string | undefined): string | undefined {
  if (asked === undefined || followed === undefined) return asked ?? followed;
  const channel = splitChannel(asked);
  return joinChannel({ ...channel, track: channel.track ?? splitChannel(followed).track });
}
