/** Where marks are kept: in descriptions and metadata, which are all that OpenStack writes in a create. Pure. */
import type { Strings } from "../../base/records.ts";

/** In the metadata of servers and volumes. */
export const keys = {
  mark: "grigri-mark",
  /** The id of the server that the mark was made for. */
  server: "grigri-server",
  note: "grigri-note",
} as const;

export const ownPrefix = "grigri-";
/** Holds the group's id, so that a copy of the rule in another group is not ours. */
export function ruleMark(group: string): string {
  return `grigri/1 group=${group}`;
}

/** The model's `resource-tags`. None can stand in for a key of ours. */
export function tagsOf(settings: Strings | undefined): Strings {
  const pairs = [...(settings?.["resource-tags"] ?? "").matchAll(/([^\s=]+)=(\S*)/g)];
  const isOurs = (key = ""): boolean => Object.values(keys).some((ours) => key.toLowerCase().startsWith(ours));
  return Object.fromEntries(pairs.filter(([, key]) => !isOurs(key)).map(([, key, value]) => [key, value]));
}
