import type { Catalogue } from "../command.ts";

export const showCommands: Catalogue[string] = {
  "show-application": { load: () => import("../commands/show-application.ts") },
  "show-unit": { load: () => import("../commands/show-unit.ts") },
  "show-machine": { load: () => import("../commands/show-machine.ts") },
  "show-status-log": { load: () => import("../commands/show-status-log.ts") },
};
