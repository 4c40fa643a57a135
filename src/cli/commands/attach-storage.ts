import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Attach detached storage to a unit.",
  arguments: "UNIT STORAGE...",
  flags: modelFlag,
  examples: ["store/1 data/0"],
  async run([unit = "", ...ids], flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("attach-storage", { model, unit, ids }));
  },
});
