import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Remove storage from the model, and delete its data.",
  arguments: "STORAGE...",
  flags: {
    ...modelFlag,
    force: toggle("Detach it first; given again, skip a hook that is in the way"),
    "no-destroy": toggle("Leave its volume on the cloud, as yours"),
  },
  unsupported: ["--no-wait"],
  examples: ["data/0", "data/0 data/1 --force --no-destroy"],
  async run(ids, flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(
      await connection.call("remove-storage", { model, ids, force: flags.force, destroy: !flags["no-destroy"] }),
    );
  },
});
