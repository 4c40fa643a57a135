import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { readForce, removeFlags } from "../removal-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Remove machines.",
  details: `A machine that has units is refused, unless --force removes them too. A host that was added with ssh:
keeps running: its agent takes grigri's files and services off it.`,
  arguments: "MACHINE...",
  flags: { ...modelFlag, ...removeFlags, "keep-instance": toggle("Leave the instance running, no longer ours") },
  examples: ["3", "3 4 --force"],
  async run(machines, flags) {
    const options = { force: readForce(flags), keepInstance: flags["keep-instance"], dryRun: flags["dry-run"] };
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("remove-machine", { model, machines, ...options }), options.dryRun);
  },
});
