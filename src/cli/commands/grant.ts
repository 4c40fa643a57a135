import { changeAccess } from "../access.ts";
import { defineCommand } from "../command.ts";
import { controllerFlag } from "../session.ts";

export const command = defineCommand({
  summary: "Give a user access to models, or to the controller.",
  details: "A model's levels are read, write and admin. The controller's are login and superuser.",
  arguments: "USER LEVEL [MODEL...]",
  flags: controllerFlag,
  examples: ["bob read shop", "bob write shop ann/blog", "ann superuser"],
  run: (args, flags) => changeAccess("grant", "model", args, flags.controller),
});
