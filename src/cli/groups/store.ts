import type { Catalogue } from "../command.ts";

export const storeCommands: Catalogue[string] = {
  find: { load: () => import("../commands/find.ts") },
  info: { load: () => import("../commands/info.ts") },
  download: { load: () => import("../commands/download.ts") },
  "charm-resources": { load: () => import("../commands/charm-resources.ts"), aliases: ["list-charm-resources"] },
};
