import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Remove a storage pool that nothing uses.",
  arguments: "NAME",
  flags: modelFlag,
  examples: ["fast"],
  async run([name = ""], flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("remove-storage-pool", { model, name }));
  },
});
