import { readAssignments } from "../assignments.ts";
import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Add storage to a unit.",
  details: `STORE is the charm's name for the storage. A directive is a pool, a size and a count, in any order. Without
a count it adds one, and the rest defaults to what the application was deployed with.`,
  arguments: "UNIT STORE[=DIRECTIVE]...",
  flags: modelFlag,
  examples: ["store/0 data", "store/0 data=cinder,10G,2"],
  async run([unit = "", ...words], flags) {
    const storage = readAssignments(words, "STORE[=DIRECTIVE]", { bare: true });
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("add-storage", { model, unit, storage }));
  },
});
