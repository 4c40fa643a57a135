import { defineCommand } from "../command.ts";
import { showConstraints, showFlags } from "../constraints.ts";

export const command = defineCommand({
  summary: "Show what a model's new machines must have.",
  flags: showFlags,
  examples: ["", "-m shop --format yaml"],
  run: (_, flags) => showConstraints(flags),
});
