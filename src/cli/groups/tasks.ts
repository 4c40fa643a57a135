import type { Catalogue } from "../command.ts";

export const taskCommands: Catalogue[string] = {
  actions: { load: () => import("../commands/actions.ts"), aliases: ["list-actions"] },
  "show-action": { load: () => import("../commands/show-action.ts") },
  run: { load: () => import("../commands/run.ts") },
  exec: { load: () => import("../commands/exec.ts") },
  operations: { load: () => import("../commands/operations.ts"), aliases: ["list-operations"] },
  "show-operation": { load: () => import("../commands/show-operation.ts") },
  "show-task": { load: () => import("../commands/show-task.ts") },
  "cancel-task": { load: () => import("../commands/cancel-task.ts") },
};
