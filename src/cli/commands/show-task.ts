import { defineCommand } from "../command.ts";
import { emitDocument, emitPlain, formatFlags, zoneOf } from "../output.ts";
import { plainActions, taskDocument } from "../render/tasks.ts";
import { lookFlags, lookOrWait } from "../tasks.ts";

export const command = defineCommand({
  summary: "Show a task's results.",
  arguments: "ID",
  flags: { ...lookFlags, ...formatFlags("plain", "json", "yaml") },
  examples: ["2", "2 --wait 2m --format yaml"],
  async run([id = ""], flags) {
    const { format, output } = flags;
    const operation = await lookOrWait("task", id, flags);
    const [document] = operation.tasks.map((task) => taskDocument(operation, task, zoneOf(flags)));
    if (format !== "plain") return emitDocument(document, { format, output });
    await emitPlain((await plainActions(operation.tasks)) || `Task ${id} completed\n`, output);
  },
});
