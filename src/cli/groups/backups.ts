import type { Catalogue } from "../command.ts";

export const backupCommands: Catalogue[string] = {
  "create-backup": { load: () => import("../commands/create-backup.ts") },
  "restore-backup": { load: () => import("../commands/restore-backup.ts") },
  "accept-restore": { load: () => import("../commands/accept-restore.ts") },
};
