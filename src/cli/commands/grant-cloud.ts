import { changeAccess } from "../access.ts";
import { defineCommand } from "../command.ts";
import { controllerFlag } from "../session.ts";

export const command = defineCommand({
  summary: "Give a user access to clouds.",
  details: "With add-model they can add models there, on their own credential. With admin they can also grant that.",
  arguments: "USER LEVEL CLOUD...",
  flags: controllerFlag,
  examples: ["bob add-model localhost"],
  run: (args, flags) => changeAccess("grant", "cloud", args, flags.controller),
});
