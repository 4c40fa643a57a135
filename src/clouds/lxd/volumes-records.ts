/** What a custom volume's record says of its owner and its users. Pure. */
import { GrigriError } from "../../base/errors.ts";
import type { Strings } from "../../base/records.ts";
import type { Volume, VolumeFacts, VolumeMark } from "../../base/volumes.ts";
import * as is from "../shape.ts";
import { keys, namePrefix, writtenMark } from "./records.ts";
import { userUrl } from "./shapes.ts";

export const poolAttribute = "lxd-pool";
/** A block volume can be attached only to a virtual machine. */
export const volumeFacts: VolumeFacts = { provider: "lxd", kinds: ["filesystem"], attributes: [poolAttribute] };

export const volumeKeys = {
  mark: keys.mark,
  /** Where the mark was made for. A copy in another project or pool, or on another member, may keep its name. */
  home: "user.grigri.home",
} as const;

export const volumeRecord = is.record({
  name: is.id,
  description: is.optional(is.text),
  config: is.nullable(is.strings),
  content_type: is.optional(is.text),
  used_by: is.nullable(is.listOf(userUrl)),
  /** "none" outside a cluster, and empty in a pool that all members share. */
  location: is.or(is.text, ""),
});
export type VolumeRecord = is.Shaped<typeof volumeRecord>;

/** LXD 5.0 gives a volume no id, so this stands for one. */
export interface Address {
  readonly pool: string;
  readonly name: string;
  readonly member?: string | undefined;
}

export type Located = VolumeRecord & Address & Readonly<{ project: string }>;

export function locate(record: VolumeRecord, project: string, pool: string): Located {
  return {
    ...record,
    project,
    pool,
    member: record.location && record.location !== "none" ? record.location : undefined,
  };
}

export function formatAddress({ pool, name, member }: Address): string {
  return `${pool}/${name}${member ? `@${member}` : ""}`;
}

/** Reads `[POOL/]NAME[@MEMBER]`. Juju writes a colon for the slash. */
export function parseAddress(text: string): (Omit<Address, "pool"> & { pool: string | undefined }) | undefined {
  const [, pool, name, member] = /^(?:([^/:]+)[/:])?([^/@]+)(?:@(.+))?$/.exec(text) ?? [];
  return name === undefined ? undefined : { pool, name, member };
}

export function markingFor(mark: VolumeMark, project: string, { pool, member }: Address): Strings {
  return {
    [volumeKeys.mark]: JSON.stringify(mark),
    [volumeKeys.home]: `${project}/${pool}${member ? `@${member}` : ""}`,
  };
}

export function hasMark({ config }: VolumeRecord): boolean {
  return config?.[volumeKeys.mark] !== undefined;
}

export function volumeMarkOf(volume: Located): VolumeMark | null {
  const written = writtenMark<VolumeMark>(volume);
  const fields = [written?.controller, written?.model, written?.storage, written?.name];
  if (written?.version !== 1 || !fields.every((field) => typeof field === "string")) return null;
  const mark = written as VolumeMark;
  const home = volume.config?.[volumeKeys.home] ?? "";
  const [pool, member = volume.member] = home.split("@");
  const isAtHome = pool === `${volume.project}/${volume.pool}` && member === (volume.member ?? member);
  return isAtHome || mark.name !== volume.name ? mark : { ...mark, name: `${mark.name} (${home})` };
}

/** Undefined unless it has this controller's mark. Throws if it might have, since leaving it out would call it gone. */
export function toVolume(volume: Located, controller: string): Volume | undefined {
  const [id, mark, owner] = [formatAddress(volume), volumeMarkOf(volume), writtenMark(volume)?.controller];
  const mayBeOurs =
    typeof owner === "string" ? owner === controller : hasMark(volume) && volume.name.startsWith(namePrefix);
  if (!mayBeOurs) return undefined;
  if (!mark) {
    throw new GrigriError("cloud-failed", `cannot read the mark of volume ${id}`, {
      hint: `put its ${volumeKeys.mark} back as it was, or unset it to make the volume yours`,
    });
  }
  const size = mebibytesOf(volume.config?.size);
  return { id, name: volume.name, mark, state: "ready", size, attachedTo: usersOf(volume), serial: null };
}

/** An instance of this project by its name, and anything else, such as a profile, by its URL. */
export function usersOf({ used_by, project }: Located): string[] {
  return (used_by ?? []).map((user) => {
    const { pathname, searchParams } = new URL(user, "http://lxd");
    const name = /^\/1\.0\/instances\/([^/]+)$/.exec(pathname)?.[1];
    return name && (searchParams.get("project") ?? "default") === project ? name : user;
  });
}

/** 0 if it has no stated size. */
function mebibytesOf(size = ""): number {
  const [, digits = "0", prefix = "", binary] = /^(\d+)\s*(?:([kKMGTPE])(i)?)?B?$/.exec(size) ?? [];
  const power = prefix ? "KMGTPE".indexOf(prefix.toUpperCase()) + 1 : 0;
  return Math.ceil((Number(digits) * (binary ? 1024 : 1000) ** power) / 2 ** 20);
}
