import { defineCommand } from "../command.ts";
import { colorFlags, emit, emitDocument, formatFlags, utcFlag, wantsColor, zoneOf } from "../output.ts";
import { machineSection, statusDocument } from "../render/status.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "List a model's machines.",
  flags: { ...modelFlag, ...formatFlags("tabular", "json", "yaml"), ...colorFlags, ...utcFlag },
  examples: ["", "--format json"],
  async run(_args, flags) {
    const { format, output } = flags;
    const color = wantsColor(flags);
    const { connection, model } = await openModel(flags.model);
    const { status } = await connection.call("status", { model });
    if (format !== "tabular") {
      const document = statusDocument({ model: status.model.name, machines: status.machines }, zoneOf(flags));
      return emitDocument(document, { format, output });
    }
    if (Object.keys(status.machines).length === 0) note(`Model "${status.model.name}" has no machines.`);
    return emit(machineSection(status, color), output);
  },
});
