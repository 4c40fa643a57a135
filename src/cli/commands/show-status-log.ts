import { historyTypes } from "../../protocol/history-types.ts";
import { defineCommand } from "../command.ts";
import { choice, type Flag, refuseTogether, text, usageError, whole } from "../flags.ts";
import { colorFlags, emit, emitDocument, formatFlags, utcFlag, wantsColor, zoneOf } from "../output.ts";
import { colored } from "../render/cells.ts";
import { table } from "../render/table.ts";
import { showSince, wallTime } from "../render/time.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

const usualCount = 20;
const dayMs = 86_400_000;

const dateText = text("YYYY-MM-DD", "Show the statuses from the start of this day, in UTC");
const dateFlag: Flag<number | undefined> = {
  ...dateText,
  read(values) {
    const date = dateText.read(values);
    if (date === undefined) return undefined;
    const time = Date.parse(`${date}T00:00:00Z`);
    // The parser would roll the 30th of February over into March.
    if (Number.isNaN(time) || new Date(time).toISOString().slice(0, 10) !== date)
      throw usageError(`"${date}" is not a date`, "write it as in 2024-03-23");
    return time;
  },
};

export const command = defineCommand({
  summary: "Show the past statuses of a unit, a machine or an application.",
  details: "A unit and a machine each have two histories, their own and their agent's. The last 100 of each are kept.",
  arguments: "[NAME]",
  flags: {
    ...modelFlag,
    type: { ...choice(historyTypes, `Show only this history: ${historyTypes.join(", ")}`), placeholder: "TYPE" },
    count: whole(`Show the last N statuses (default ${usualCount})`, 1, 10_000, { short: "n" }),
    days: whole("Show the statuses of the last N days", 1, 10_000),
    "from-date": dateFlag,
    ...formatFlags("tabular", "json", "yaml"),
    ...colorFlags,
    ...utcFlag,
  },
  examples: ["web/0", "web/0 --type workload --days 2", "0 -n 5", "web --from-date 2024-03-23 --format json"],
  async run([entity], flags) {
    refuseTogether(flags, ["count", "days"], ["count", "from-date"], ["days", "from-date"]);
    const { format, output, type, days } = flags;
    const [zone, color] = [zoneOf(flags), wantsColor(flags)];
    const from = days === undefined ? flags["from-date"] : Date.now() - days * dayMs;
    const last = from === undefined ? (flags.count ?? usualCount) : undefined;
    const { connection, model } = await openModel(flags.model);
    const history = await connection.call("show-status-log", { model, entity, type, last, from });
    if (format !== "tabular") {
      const entries = history.map((entry) => {
        const { date, clock, fraction, offset } = wallTime(entry.since, zone);
        return { ...entry, since: `${date}T${clock}${fraction}${offset}` };
      });
      return emitDocument(entries, { format, output });
    }
    if (history.length === 0) note("No status was set in that time.");
    const rows = history.map(({ since, type, status, message }) => [
      showSince(new Date(since).toISOString(), zone),
      type,
      colored({ current: status }),
      message,
    ]);
    return emit(rows.length === 0 ? "" : table(["Time", "Type", "Status", "Message"], rows, { color }), output);
  },
});
