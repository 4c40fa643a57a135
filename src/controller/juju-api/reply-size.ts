import { GrigriError } from "../../base/errors.ts";
import { jujuLimits } from "./limits.ts";

export function replyTooLarge(): GrigriError {
  return new GrigriError("too-large", `a reply has at most ${jujuLimits.replyBytes / 2 ** 20} MiB`, {
    hint: "ask for less at once",
  });
}

/**
 * About how long a value is as JSON. It stops counting at the limit: Juju's replies repeat a value for each entity, so
 * a small request can ask for more than fits in memory.
 */
export function replySize(value: unknown): number {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length + 2 : 4;
  let size = 2;
  for (const [key, each] of Object.entries(value)) {
    size += key.length + replySize(each);
    if (size > jujuLimits.replyBytes) break;
  }
  return size;
}
