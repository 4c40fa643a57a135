import { readAssignments } from "../assignments.ts";
import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Name a storage provider together with settings for it.",
  arguments: "NAME PROVIDER [KEY=VALUE...]",
  flags: modelFlag,
  examples: ["fast cinder volume-type=ssd"],
  async run([name = "", provider = "", ...words], flags) {
    const attributes = readAssignments(words, "KEY=VALUE");
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("create-storage-pool", { model, name, provider, attributes }));
  },
});
