import { changeAccess } from "../access.ts";
import { defineCommand } from "../command.ts";
import { controllerFlag } from "../session.ts";

export const command = defineCommand({
  summary: "Take a level of access to clouds from a user.",
  details: "Revoking admin leaves add-model. Their models stay.",
  arguments: "USER LEVEL CLOUD...",
  flags: controllerFlag,
  examples: ["bob add-model localhost"],
  run: (args, flags) => changeAccess("revoke", "cloud", args, flags.controller),
});
