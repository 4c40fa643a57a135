import { compareNames } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { withKeysFromPath } from "../../client/own-keys.ts";
import { defineCommand } from "../command.ts";
import { modelSettingsFile } from "../model-settings-file.ts";
import { colorFlags, emit, emitDocument, emitValue, formatFlags, reportChanges, wantsColor } from "../output.ts";
import { valueCell } from "../render/setting.ts";
import { table } from "../render/table.ts";
import { modelFlag, openModel } from "../session.ts";
import { changeFlags, readOnlyFlag, readSettingsRequest } from "../settings.ts";

export const command = defineCommand({
  summary: "Read or change a model's settings.",
  details:
    'With no key it prints them all. KEY=@FILE takes the value from a file. --file also takes what --format yaml\nprints. --reset goes back to what "model-defaults" shows.',
  arguments: "[KEY[=VALUE]...]",
  flags: { ...modelFlag, ...changeFlags, ...readOnlyFlag, ...formatFlags("tabular", "json", "yaml"), ...colorFlags },
  examples: ["", "update-status-hook-interval=1m", "--reset logging-config"],
  async run(words, flags) {
    const request = await readSettingsRequest(words, flags, modelSettingsFile(flags["ignore-read-only-fields"]));
    const { connection, model } = await openModel(flags.model);
    if (request.kind === "change") {
      return reportChanges(
        await connection.call("set-model-config", { model, set: withKeysFromPath(request.set), reset: request.reset }),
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
      const rows = entries.map(([name, { source, value }]) => [name, source, valueCell(value)]);
      return emit(table(["Attribute", "From", "Value"], rows, { color: wantsColor(flags) }), output);
    }
    // Juju capitalises these keys in JSON only.
    const shaped = entries.map(([name, { source, value }]) => [
      name,
      format === "json" ? { Value: value, Source: source } : { value, source },
    ]);
    return emitDocument(Object.fromEntries(shaped), { format, output });
  },
});
