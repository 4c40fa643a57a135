import type { Catalogue } from "../command.ts";

export const bundleCommands: Catalogue[string] = {
  plan: { load: () => import("../commands/plan.ts") },
  apply: { load: () => import("../commands/apply.ts") },
  "diff-bundle": { load: () => import("../commands/diff-bundle.ts") },
  "export-bundle": { load: () => import("../commands/export-bundle.ts") },
};
