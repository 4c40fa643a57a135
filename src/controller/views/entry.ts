import type { Life, Status } from "../../model/entities.ts";
import type { StatusEntry } from "../../protocol/status-entry.ts";

export function entry({ status, message, since }: Status, life: Life = "alive"): StatusEntry {
  const time = new Date(since).toUTCString().slice(5).replace(" GMT", "Z");
  return { current: status, ...(message && { message }), since: time, ...(life === "dying" && { life }) };
}
