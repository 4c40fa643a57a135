import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { readForce, removeFlags } from "../removal-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Remove machines.",
  details: "A machine that has units is refused, unless --force removes them too.",
  arguments: "MACHINE...",
  flags: { ...modelFlag, ...removeFlags },
  unsupported: ["--keep-instance"],
  examples: ["3", "3 4 --force"],
  async run(machines, flags) {
    const options = { force: readForce(flags), dryRun: flags["dry-run"] };
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("remove-machine", { model, machines, ...options }), options.dryRun);
  },
});
