import { defineCommand } from "../command.ts";
import { machineListFlags, showMachines } from "../machine-listing.ts";
import { formatFlags } from "../output.ts";

export const command = defineCommand({
  summary: "Show machines' addresses, hardware and state.",
  details: "With no machine named, it shows them all. A container is shown under its host.",
  arguments: "[MACHINE...]",
  flags: { ...machineListFlags, ...formatFlags("yaml", "json", "tabular") },
  examples: ["0", "1 2/lxd/0 --format json"],
  run: showMachines,
});
