import { defineCommand } from "../command.ts";
import { emitDocument, formatFlags, zoneOf } from "../output.ts";
import { operationDocument } from "../render/tasks.ts";
import { lookFlags, lookOrWait } from "../tasks.ts";

export const command = defineCommand({
  summary: "Show an operation and its tasks.",
  arguments: "ID",
  flags: { ...lookFlags, ...formatFlags("yaml", "json") },
  examples: ["1", "1 --watch"],
  async run([id = ""], flags) {
    await emitDocument(operationDocument(await lookOrWait("operation", id, flags), zoneOf(flags)), flags);
  },
});
