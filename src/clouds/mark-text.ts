/** Marks as text, as in `grigri/1 controller=… model=… machine=0`, for clouds that keep only a short string. Pure. */
import { GrigriError } from "../base/errors.ts";
import type { GroupMark } from "../base/firewall.ts";
import type { Mark } from "../base/instances.ts";
import type { Strings } from "../base/records.ts";
import type { VolumeMark } from "../base/volumes.ts";

/** An OpenStack description and a metadata value both hold this many characters. */
export const longestValue = 255;

type Text = string | null | undefined;

export function writeMark({ version, ...fields }: Mark | GroupMark | VolumeMark): string {
  const pairs = Object.entries(fields).filter(([, value]) => value !== undefined);
  const words = pairs.map(([key, value]) => `${key}=${encodeURIComponent(value).replaceAll("%2F", "/")}`);
  const text = [`grigri/${version}`, ...words].join(" ");
  if (text.length <= longestValue) return text;
  throw new GrigriError("cloud-refused", `a mark may have ${longestValue} characters, and this has ${text.length}`, {
    detail: text,
    hint: "use a shorter name",
  });
}

function fieldsOf(text: Text): Strings {
  const [, version, rest = ""] = /^grigri\/(\d+) (.*)$/.exec(text ?? "") ?? [];
  return version ? { ...Object.fromEntries(new URLSearchParams(rest.replaceAll(" ", "&"))), version } : {};
}

/** Known even for a mark of a later version. */
export function controllerOf(text: Text): string | undefined {
  return fieldsOf(text).controller;
}

function read<T>(text: Text, ...needed: string[]): T | null {
  const fields = fieldsOf(text);
  const isWhole = fields.version === "1" && ["controller", "model", ...needed].every((key) => key in fields);
  return isWhole ? ({ ...fields, version: 1 } as T) : null;
}

export const readMark = (text: Text): Mark | null => read(text, "machine", "attempt", "name");
export const readGroupMark = (text: Text): GroupMark | null => read(text, "purpose", "attempt");
export const readVolumeMark = (text: Text): VolumeMark | null => read(text, "storage", "name");
