import type { Catalogue } from "../command.ts";

export const historyCommands: Catalogue[string] = {
  history: { load: () => import("../commands/history.ts") },
  completion: { load: () => import("../commands/completion.ts") },
};
