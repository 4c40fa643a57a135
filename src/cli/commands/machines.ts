import { defineCommand } from "../command.ts";
import { machineListFlags, showMachines } from "../machine-listing.ts";
import { formatFlags } from "../output.ts";

export const command = defineCommand({
  summary: "List a model's machines.",
  flags: { ...machineListFlags, ...formatFlags("tabular", "json", "yaml") },
  examples: ["", "--format json"],
  run: showMachines,
});
