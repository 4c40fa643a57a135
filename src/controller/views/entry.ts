import type { Life, Status } from "../../model/entities.ts";
import type { StatusEntry } from "../../protocol/status-entry.ts";

/** By the second. A large model's entries share few of them, and formatting one is slow. */
const times = new Map<number, string>();
const mostTimes = 4096;

function timeOf(since: number): string {
  const second = Math.floor(since / 1000);
  if (times.size > mostTimes) times.clear();
  const time = times.get(second) ?? new Date(since).toUTCString().slice(5).replace(" GMT", "Z");
  times.set(second, time);
  return time;
}

export function entry({ status, message, since }: Status, life: Life = "alive"): StatusEntry {
  const time = timeOf(since);
  const brief = message ? { current: status, message, since: time } : { current: status, since: time };
  return life === "dying" ? { ...brief, life } : brief;
}
