import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Relate two applications.",
  details: "An endpoint needs naming only if more than one pair would fit.",
  arguments: "APP[:ENDPOINT] APP[:ENDPOINT]",
  flags: modelFlag,
  unsupported: ["--via"],
  examples: ["web store", "proxy:backends web"],
  async run([first = "", second = ""], flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("integrate", { model, ends: [first, second] }));
  },
});
