import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { readForce, removeUnitsFlags } from "../removal-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Remove units from their applications.",
  details: "A machine that was made for a unit goes with its last unit. Its volumes stay in the model, detached.",
  arguments: "UNIT...",
  flags: { ...modelFlag, ...removeUnitsFlags },
  unsupported: ["--num-units"],
  examples: ["web/1 web/2", "web/1 --dry-run"],
  async run(units, flags) {
    const options = { force: readForce(flags), dryRun: flags["dry-run"], destroyStorage: flags["destroy-storage"] };
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("remove-unit", { model, units, ...options }), options.dryRun);
  },
});
