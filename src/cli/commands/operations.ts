import { type TaskStatus, taskLimits, taskStatuses } from "../../base/tasks.ts";
import { defineCommand } from "../command.ts";
import { commaList, type Flag, oneOf, whole } from "../flags.ts";
import { emit, emitDocument, formatFlags, utcFlag, zoneOf } from "../output.ts";
import { operationDocument, operationTable } from "../render/tasks.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

const defaultLimit = 50;

const names = commaList("STATUS,...", "Only those with one of these statuses");
const status: Flag<TaskStatus[]> = {
  ...names,
  read: (values) => names.read(values).map((name) => oneOf(taskStatuses, name)),
};

export const command = defineCommand({
  summary: "List the actions and commands that have been run, oldest first.",
  details: `A command's action is called juju-exec. A model keeps its latest ${taskLimits.operations} operations.`,
  flags: {
    ...modelFlag,
    ...formatFlags("plain", "json", "yaml"),
    ...utcFlag,
    applications: { ...commaList("APP,...", "Those on units of these"), alias: "apps" },
    units: commaList("UNIT,...", "Those on these units"),
    machines: commaList("MACHINE,...", "Those on these machines themselves"),
    actions: commaList("ACTION,...", "Only these actions"),
    status,
    limit: whole(`At most this many (default ${defaultLimit})`, 0, 1_000_000),
    offset: whole("Skip this many", 0, 1_000_000),
  },
  examples: ["", "--apps db --actions backup --status failed", "--format yaml"],
  async run(_args, flags) {
    const { applications, units, machines, actions, format, output, offset = 0 } = flags;
    const limit = flags.limit || defaultLimit;
    const { connection, model } = await openModel(flags.model);
    const query = { model, applications, units, machines, actions, statuses: flags.status, offset, limit };
    const { operations, truncated } = await connection.call("operations", { ...query, brief: format === "plain" });
    const zone = zoneOf(flags);
    if (operations.length === 0) note("no matching operations");
    if (format !== "plain") {
      const entries = operations.map((operation) => [operation.id, operationDocument(operation, zone)]);
      await emitDocument(Object.fromEntries(entries), { format, output });
    } else if (operations.length > 0) {
      await emit(operationTable(operations, zone), output);
    }
    if (truncated) note(`There are more: repeat the command with --offset ${offset + limit}`);
  },
});
