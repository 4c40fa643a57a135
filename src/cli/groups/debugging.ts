import type { Catalogue } from "../command.ts";

export const debuggingCommands: Catalogue[string] = {
  "debug-hooks": { load: () => import("../commands/debug-hooks.ts"), aliases: ["debug-hook"] },
  "debug-code": { load: () => import("../commands/debug-code.ts") },
};
