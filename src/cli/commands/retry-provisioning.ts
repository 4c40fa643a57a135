import { defineCommand } from "../command.ts";
import { toggle, usageError } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Try again now to make machines that have failed.",
  arguments: "[MACHINE...]",
  flags: { ...modelFlag, all: toggle("Every machine that has failed") },
  examples: ["0 3", "--all"],
  async run(machines, { all, ...flags }) {
    if (all === machines.length > 0) throw usageError("either name the machines, or give --all");
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("retry-provisioning", { model, machines, all }));
  },
});
