import { readAssignments } from "../assignments.ts";
import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Replace a storage pool's settings.",
  details: `A setting that is left out is dropped. Storage that exists stays as it is.`,
  arguments: "NAME [KEY=VALUE...]",
  flags: modelFlag,
  examples: ["fast volume-type=nvme"],
  async run([name = "", ...words], flags) {
    const attributes = readAssignments(words, "KEY=VALUE");
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("update-storage-pool", { model, name, attributes }));
  },
});
