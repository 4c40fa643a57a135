import type { Catalogue } from "../command.ts";

export const accessCommands: Catalogue[string] = {
  "add-user": { load: () => import("../commands/add-user.ts") },
  register: { load: () => import("../commands/register.ts") },
  login: { load: () => import("../commands/login.ts") },
  logout: { load: () => import("../commands/logout.ts") },
  whoami: { load: () => import("../commands/whoami.ts") },
  users: { load: () => import("../commands/users.ts"), aliases: ["list-users"] },
  "show-user": { load: () => import("../commands/show-user.ts") },
  "change-user-password": { load: () => import("../commands/change-user-password.ts") },
  "enable-user": { load: () => import("../commands/enable-user.ts") },
  "disable-user": { load: () => import("../commands/disable-user.ts") },
  "remove-user": { load: () => import("../commands/remove-user.ts") },
  grant: { load: () => import("../commands/grant.ts") },
  revoke: { load: () => import("../commands/revoke.ts") },
  "grant-cloud": { load: () => import("../commands/grant-cloud.ts") },
  "revoke-cloud": { load: () => import("../commands/revoke-cloud.ts") },
  "disable-command": { load: () => import("../commands/disable-command.ts") },
  "enable-command": { load: () => import("../commands/enable-command.ts") },
  "disabled-commands": { load: () => import("../commands/disabled-commands.ts"), aliases: ["list-disabled-commands"] },
  "enable-destroy-controller": { load: () => import("../commands/enable-destroy-controller.ts") },
};
