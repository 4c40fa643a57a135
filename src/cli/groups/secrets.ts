import type { Catalogue } from "../command.ts";

export const secretCommands: Catalogue[string] = {
  "add-secret": { load: () => import("../commands/add-secret.ts") },
  secrets: { load: () => import("../commands/secrets.ts"), aliases: ["list-secrets"] },
  "show-secret": { load: () => import("../commands/show-secret.ts") },
  "update-secret": { load: () => import("../commands/update-secret.ts") },
  "grant-secret": { load: () => import("../commands/grant-secret.ts") },
  "revoke-secret": { load: () => import("../commands/revoke-secret.ts") },
  "remove-secret": { load: () => import("../commands/remove-secret.ts") },
};
