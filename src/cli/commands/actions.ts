import { compareNames } from "../../base/names.ts";
import { defineCommand } from "../command.ts";
import { choice, toggle, usageError } from "../flags.ts";
import { emit, emitDocument, outputFlag } from "../output.ts";
import { table } from "../render/table.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "List an application's actions.",
  arguments: "APP",
  flags: {
    ...modelFlag,
    ...outputFlag,
    format: choice(["default", "tabular", "json", "yaml"], "Output format (default tabular, or yaml with --schema)"),
    schema: toggle("Show each action's JSON Schema"),
  },
  examples: ["db", "db --schema"],
  async run([application = ""], { schema, output, ...flags }) {
    const chosen = flags.format === "default" ? undefined : flags.format;
    const format = chosen ?? (schema ? "yaml" : "tabular");
    if (schema && format === "tabular") throw usageError("a schema cannot be shown as a table");
    const { connection, model } = await openModel(flags.model);
    const actions = Object.entries(await connection.call("actions", { model, application }))
      .map(([name, spec]) => ({ name, ...spec, description: spec.description || "No description" }))
      .sort((a, b) => compareNames(a.name, b.name));
    if (format !== "tabular") {
      const entries = actions.map((action) => [action.name, schema ? action.schema : action.description]);
      return emitDocument(Object.fromEntries(entries), { format, output });
    }
    if (actions.length === 0) return note(`No actions defined for ${application}.`);
    const rows = actions.flatMap(({ name, description }) =>
      description
        .trim()
        .split("\n")
        .map((line, index) => [index === 0 ? name : "", line]),
    );
    await emit(table(["Action", "Description"], rows), output);
  },
});
