import { parseDuration } from "../base/duration.ts";
import { type Flag, text, usageError } from "./flags.ts";

const dayMs = 86_400_000;
const stamp = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/;

/** A time ago, or a date and time, which are local unless they say otherwise. */
function parseMoment(value: string): number {
  const [, days, rest] = /^(?:(\d{1,5})d)?((?:[\d.]+(?:ms|s|m|h))*)$/.exec(value) ?? [];
  if (rest !== undefined) return Math.max(0, Date.now() - Number(days ?? 0) * dayMs - parseDuration(rest || "0"));
  const [, date = "", clock = "00:00", seconds = ":00", zone = ""] = stamp.exec(value) ?? [];
  const time = Date.parse(`${date}T${clock}${seconds}${zone}`);
  // The parser would roll the 30th of February over into March.
  if (time >= 0 && new Date(date).toISOString().startsWith(date)) return time;
  throw usageError(`"${value}" is not a time`, "write it as in 90m, 2d, 2024-03-23 or 2024-03-23T12:36:37Z");
}

/** Wall time, in ms. */
export function moment(help: string): Flag<number | undefined> {
  const flag = text("TIME", help);
  const read = (values: readonly string[]): number | undefined => {
    const value = flag.read(values);
    return value === undefined ? undefined : parseMoment(value);
  };
  return { ...flag, read };
}
