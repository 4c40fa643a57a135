import { defineCommand } from "../command.ts";
import { showConstraints, showFlags } from "../constraints.ts";

export const command = defineCommand({
  summary: "Show what an application's new machines must have.",
  details: 'For a key that it leaves out, "model-constraints" applies.',
  arguments: "APP",
  flags: showFlags,
  examples: ["web", "web --format json"],
  run: ([application], flags) => showConstraints(flags, application),
});
