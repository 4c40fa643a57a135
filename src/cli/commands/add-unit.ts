import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { unitFlags } from "../placement-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Add units to an application.",
  details: "Each unit gets a new machine, unless --to names one for it.",
  arguments: "APP",
  flags: { ...modelFlag, ...unitFlags },
  examples: ["web", "web -n 3 --to 4,5", "store --attach-storage data/0"],
  async run([application = ""], { "num-units": units, to, "attach-storage": attachStorage, ...flags }) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("add-unit", { model, application, units, to, attachStorage }));
  },
});
