import { closest } from "../../base/suggest.ts";
import type { StatusReport } from "../../protocol/status.ts";
import { defineCommand } from "../command.ts";
import { duration, refuseTogether, toggle } from "../flags.ts";
import { colorFlags, emit, formatFlags, serialize, utcFlag, wantsColor, zoneOf } from "../output.ts";
import { statusDocument, statusTable, unitsIn } from "../render/status.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Show a model's applications, units and machines.",
  details:
    "A selector is an application, a unit, a machine or a status, and * in a name matches any text. A principal and its subordinates are shown together.",
  arguments: "[SELECTOR...]",
  flags: {
    ...modelFlag,
    relations: toggle("Add the relations to the table", { alias: "integrations" }),
    storage: toggle("Add the storage to the table"),
    watch: {
      ...duration("Show each change, at most this often (default 250ms)"),
      optional: { implied: "250ms", matches: /^\d[\d.]*[a-z]/ },
    },
    ...formatFlags("tabular", "json", "yaml", "short", "line", "oneline", "summary"),
    ...colorFlags,
    ...utcFlag,
  },
  unsupported: ["--retry-count", "--retry-delay"],
  examples: ["--relations --storage", "'web/*' --watch 1s", "error blocked --format short", "--format json"],
  async run(only, flags) {
    refuseTogether(flags, ["watch", "output"]);
    const format = flags.format === "json" || flags.format === "yaml" ? flags.format : "tabular";
    const style = { color: wantsColor(flags), relations: flags.relations, storage: flags.storage, zone: zoneOf(flags) };
    const { connection, model } = await openModel(flags.model);
    const render = async (report: StatusReport): Promise<string> => {
      const status = { ...report.status, model: { ...report.status.model, controller: connection.name } };
      if (format !== "tabular") return serialize(statusDocument(status, style.zone), format);
      if (flags.format === "tabular") return statusTable({ ...report, status }, style);
      const { statusLines, statusSummary } = await import("../render/brief-status.ts");
      return (flags.format === "summary" ? statusSummary : statusLines)(status, style.color);
    };
    if (flags.watch !== undefined) {
      const { watchStatus } = await import("../watch.ts");
      return watchStatus(connection, { model, only }, { render, format, intervalMs: flags.watch });
    }
    const report = await connection.call("status", { model, only });
    await emit(await render(report), flags.output);
    const { applications, machines } = report.status;
    if (format !== "tabular" || Object.keys({ ...applications, ...machines }).length > 0) return;
    const [first] = only;
    if (first === undefined) return note(`\nModel "${report.status.model.name}" is empty.`);
    const { status } = await connection.call("status", { model, only: [] });
    const names = [...Object.keys(status.applications), ...unitsIn(status).map(([name]) => name)];
    const likely = closest(first, names);
    note(`\nNothing matches ${only.join(" ")}${likely ? `: did you mean "${likely}"?` : "."}`);
  },
});
