import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { colorFlags, emit, emitDocument, formatFlags, utcFlag, wantsColor, zoneOf } from "../output.ts";
import { firewallTables, firewallTimeline } from "../render/firewall.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Compare a model's firewall with what the cloud holds, or show its record.",
  details: "It reads the cloud afresh. In JSON and YAML, times are milliseconds since 1970.",
  flags: {
    ...modelFlag,
    history: toggle("Show each change that grigri made, and each loss that it repaired"),
    ...formatFlags("tabular", "json", "yaml"),
    ...colorFlags,
    ...utcFlag,
  },
  examples: ["", "--history", "--history --format json"],
  async run(_args, flags) {
    const { format, output } = flags;
    const [color, zone] = [wantsColor(flags), zoneOf(flags)];
    const { connection, model } = await openModel(flags.model);
    if (!flags.history) {
      const report = await connection.call("firewall", { model });
      if (format !== "tabular") return emitDocument(report, { format, output });
      return emit(firewallTables(report, color, zone), output);
    }
    const history = await connection.call("firewall-history", { model });
    if (format !== "tabular") return emitDocument(history, { format, output });
    if (history.changes.length + history.repairs.length === 0)
      note("The firewall has no changes or repairs on record.");
    return emit(firewallTimeline(history, zone), output);
  },
});
