import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Take storage from its unit, and keep it in the model.",
  arguments: "STORAGE...",
  flags: { ...modelFlag, force: toggle("Skip the hook, and go below the charm's minimum") },
  unsupported: ["--no-wait"],
  examples: ["data/0"],
  async run(ids, flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("detach-storage", { model, ids, force: flags.force }));
  },
});
