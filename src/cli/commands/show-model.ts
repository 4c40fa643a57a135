import { defineCommand } from "../command.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { modelDocument } from "../render/model.ts";
import { eitherName, modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Show a model's identity, cloud and state.",
  arguments: "[MODEL]",
  flags: { ...modelFlag, ...formatFlags("yaml", "json") },
  examples: ["", "dev:shop --format json"],
  async run([name], flags) {
    const { connection, model } = await openModel(eitherName(name, flags.model));
    const info = await connection.call("show-model", { model });
    await emitDocument({ [info.name]: modelDocument(info, connection.name) }, flags);
  },
});
