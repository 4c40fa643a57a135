import { defineCommand } from "../command.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Show applications' charms, bases, constraints and bindings.",
  arguments: "APP...",
  flags: { ...modelFlag, ...formatFlags("yaml", "json") },
  examples: ["web", "web store --format json"],
  async run(applications, flags) {
    const { connection, model } = await openModel(flags.model);
    await emitDocument(await connection.call("show-application", { model, applications }), flags);
  },
});
