import { changeAccess } from "../access.ts";
import { defineCommand } from "../command.ts";
import { controllerFlag } from "../session.ts";

export const command = defineCommand({
  summary: "Take a level of access from a user.",
  details: "The level below stays: revoking write leaves read, and revoking read leaves nothing.",
  arguments: "USER LEVEL [MODEL...]",
  flags: controllerFlag,
  examples: ["bob write shop", "ann superuser"],
  run: (args, flags) => changeAccess("revoke", "model", args, flags.controller),
});
