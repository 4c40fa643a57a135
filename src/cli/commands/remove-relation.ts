import { defineCommand } from "../command.ts";
import { usageError } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { readForce, removeFlags } from "../removal-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Remove a relation, given its two ends or its number.",
  arguments: "APP[:ENDPOINT]|ID [APP[:ENDPOINT]]",
  flags: { ...modelFlag, ...removeFlags },
  examples: ["web store", "4"],
  async run([first = "", second], flags) {
    const options = { force: readForce(flags), dryRun: flags["dry-run"] };
    if (second === undefined && !/^\d{1,9}$/.test(first)) throw usageError("missing the relation's other end");
    const { connection, model } = await openModel(flags.model);
    const relation: number | [string, string] = second === undefined ? Number(first) : [first, second];
    await reportChanges(await connection.call("remove-relation", { model, relation, ...options }), options.dryRun);
  },
});
