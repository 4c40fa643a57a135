import { defineCommand } from "../command.ts";
import { toggle, usageError } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Retry or skip a unit's failed hook.",
  arguments: "[UNIT...]",
  flags: {
    ...modelFlag,
    all: toggle("Every unit that is in error"),
    "no-retry": toggle("Carry on without running the hook again"),
  },
  examples: ["web/0", "--all --no-retry"],
  async run(units, flags) {
    const { all } = flags;
    if (all === units.length > 0) throw usageError("either name the units, or give --all");
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("resolved", { model, units, all, retry: !flags["no-retry"] }));
  },
});
