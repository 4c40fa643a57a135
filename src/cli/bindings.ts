import type { Strings } from "../base/records.ts";
import { usageError } from "./flags.ts";

/** Reads `SPACE ENDPOINT=SPACE ...`. The space that stands alone gets the key "". */
export function readBindings(values: readonly string[]): Strings {
  const bindings = new Map<string, string>();
  for (const word of values.flatMap((value) => value.split(/\s+/)).filter(Boolean)) {
    const [, endpoint = "", space] = /^(?:([^=]*)=)?([^=]+)$/.exec(word) ?? [];
    if (!space) throw usageError(`"${word}" is not a binding`, "write SPACE, or ENDPOINT=SPACE");
    if (bindings.has(endpoint))
      throw usageError(`${endpoint ? `endpoint "${endpoint}"` : "the default space"} is given twice`, "keep one");
    bindings.set(endpoint, space);
  }
  return Object.fromEntries(bindings);
}
