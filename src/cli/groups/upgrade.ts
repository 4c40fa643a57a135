import type { Catalogue } from "../command.ts";

export const upgradeCommands: Catalogue[string] = {
  "upgrade-controller": { load: () => import("../commands/upgrade-controller.ts") },
};
