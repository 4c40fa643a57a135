import { defineCommand } from "../command.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { cancelledDocument } from "../render/tasks.ts";
import { modelFlag, openModel } from "../session.ts";
import { readId } from "../tasks.ts";

export const command = defineCommand({
  summary: "Cancel pending tasks, or kill running ones.",
  details: `A running task is "aborting" until its processes are gone, and then "aborted". Its buffered writes are dropped.`,
  arguments: "ID...",
  flags: { ...modelFlag, ...formatFlags("yaml", "json") },
  examples: ["2", "2 3"],
  async run(ids, flags) {
    const tasks = ids.map((id) => readId(id, "a task"));
    const { connection, model } = await openModel(flags.model);
    const operations = await connection.call("cancel-task", { model, tasks });
    const actions = operations.flatMap((operation) =>
      operation.tasks.map((task) => cancelledDocument(operation, task)),
    );
    await emitDocument({ actions }, flags);
  },
});
