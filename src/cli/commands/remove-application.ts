import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { readForce, removeUnitsFlags } from "../removal-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Remove applications, with their units and relations.",
  details: "A machine that was made for a unit goes with its last unit. Its volumes stay in the model, detached.",
  arguments: "APP...",
  flags: { ...modelFlag, ...removeUnitsFlags },
  examples: ["web", "web store --dry-run"],
  async run(applications, flags) {
    const options = { force: readForce(flags), dryRun: flags["dry-run"], destroyStorage: flags["destroy-storage"] };
    const { connection, model } = await openModel(flags.model);
    const result = await connection.call("remove-application", { model, applications, ...options });
    await reportChanges(result, options.dryRun);
  },
});
