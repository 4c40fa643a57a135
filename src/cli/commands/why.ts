import { defineCommand } from "../command.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { explanation } from "../render/diagnosis.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Explain what something is waiting for, down to the root cause.",
  details: "ENTITY is a machine, a unit, an application or a storage id. Without one, it explains the model.",
  arguments: "[ENTITY]",
  flags: { ...modelFlag, ...formatFlags("tabular", "json", "yaml") },
  examples: ["", "web/0", "data/0", "3 --format json"],
  async run([entity], { format, output, ...flags }) {
    const { connection, model } = await openModel(flags.model);
    const answer = await connection.call("why", { model, entity });
    await (format === "tabular" ? emit(explanation(answer), output) : emitDocument(answer, { format, output }));
  },
});
