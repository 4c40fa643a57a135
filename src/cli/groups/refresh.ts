import type { Catalogue } from "../command.ts";

export const refreshCommands: Catalogue[string] = {
  refresh: { load: () => import("../commands/refresh.ts") },
  resources: { load: () => import("../commands/resources.ts"), aliases: ["list-resources"] },
  "attach-resource": { load: () => import("../commands/attach-resource.ts") },
};
