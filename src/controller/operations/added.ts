import type { Added } from "../../protocol/contents.ts";
import type { Changed } from "../../protocol/results.ts";
import { type CallContext, findModel } from "./operation.ts";

/** Makes an operation also say which rows of a table it made. */
export function naming<Params extends { model: string }>(
  table: "units" | "machines" | "storage" | "relations",
  operation: (context: CallContext, params: Params) => Changed,
): (context: CallContext, params: Params) => Added {
  return (context, params) => {
    const rows = findModel(context, params.model)[table];
    const before = new Set(rows.keys());
    return { ...operation(context, params), added: rows.keys().filter((key) => !before.has(key)) };
  };
}
