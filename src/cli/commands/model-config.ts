import { compareNames } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { defineCommand } from "../command.ts";
import { emit, emitDocument, emitValue, formatFlags, reportChanges } from "../output.ts";
import { table } from "../render/table.ts";
import { modelFlag, openModel } from "../session.ts";
import { changeFlags, readSettingsRequest } from "../settings.ts";

export const command = defineCommand({
  summary: "Read or change a model's settings.",
  details: "With no key it prints them all. KEY=@FILE takes the value from a file.",
  arguments: "[KEY[=VALUE]...]",
  flags: { ...modelFlag, ...changeFlags, ...formatFlags("tabular", "json", "yaml") },
  unsupported: ["--color", "--no-color", "--ignore-read-only-fields"],
  examples: ["", "update-status-hook-interval=1m", "--reset logging-config"],
  async run(words, flags) {
    const request = await readSettingsRequest(words, flags);
    const { connection, model } = await openModel(flags.model);
    if (request.kind === "change") {
      return reportChanges(
        await connection.call("set-model-config", { model, set: request.set, reset: request.reset }),
      );
    }
    const { key } = request;
    const { format, output } = flags;
    const config = await connection.call("model-config", { model });
    if (key !== undefined) {
      const setting = own(config, key);
      if (!setting) throw notFound("model setting", key, Object.keys(config));
      if (format === "tabular") return emitValue(setting.value, output);
    }
    const entries = Object.entries(config)
      .filter(([name]) => key === undefined || name === key)
      .sort(([a], [b]) => compareNames(a, b));
    if (format === "tabular") {
      const rows = entries.map(([name, { source, value }]) => [name, source, value === "" ? '""' : `${value}`]);
      return emit(table(["Attribute", "From", "Value"], rows), output);
    }
    // Juju capitalises these keys in JSON only.
    const shaped = entries.map(([name, { source, value }]) => [
      name,
      format === "json" ? { Value: value, Source: source } : { value, source },
    ]);
    return emitDocument(Object.fromEntries(shaped), { format, output });
  },
});
