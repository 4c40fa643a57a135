import { isApplicationName, isUnitName } from "../../base/names.ts";
import type { HistoryEntry } from "../../protocol/history.ts";
import { defineCommand } from "../command.ts";
import { usageError, whole } from "../flags.ts";
import { moment } from "../moment-flag.ts";
import { emit, emitDocument, formatFlags, utcFlag, zoneOf } from "../output.ts";
import { table } from "../render/table.ts";
import { showMoment, wallTime } from "../render/time.ts";
import { modelFlag, openModel } from "../session.ts";
import { note } from "../terminal.ts";

const usualCount = 50;
const mostCount = 20_000;

/** What has been removed still has a history, so only the form of a name can be checked. */
function checkEntity(name: string): void {
  if (isApplicationName(name) || isUnitName(name) || /^\d+(\/lxd\/\d+)?$/.test(name)) return;
  throw usageError(`"${name}" is not the name of an application, unit, machine or storage`, "as in web, web/0 or 3");
}

function sentence({ source, what, why }: HistoryEntry): string {
  if (why === "") return what;
  return source === "user" ? `${what} (${why})` : `${what}: ${why}`;
}

export const command = defineCommand({
  summary: "Show a model's timeline: what changed, who changed it, and why.",
  details:
    "An application includes its units, and a machine its containers. What has been removed can still be named.\n" +
    'TIME is a time ago (90m, 2d), or a date and time. Routine hooks are in "grigri show-status-log".',
  arguments: "[ENTITY...]",
  flags: {
    ...modelFlag,
    since: moment("Show only what happened from this time on"),
    until: moment("Show only what happened up to this time"),
    count: whole(`Show the last N events (default ${usualCount}, or all with --since)`, 1, mostCount, { short: "n" }),
    ...formatFlags("tabular", "json", "yaml"),
    ...utcFlag,
  },
  examples: ["", "web --since 2h", "web/0 3 -n 10", "--since 2024-03-23 --until 2024-03-23T12:00 --format json"],
  async run(entities, flags) {
    const { since, until, format, output } = flags;
    entities.forEach(checkEntity);
    if ((since ?? 0) > (until ?? Number.POSITIVE_INFINITY)) throw usageError("--since is later than --until");
    const zone = zoneOf(flags);
    const last = flags.count ?? (since === undefined ? usualCount : mostCount);
    const { connection, model } = await openModel(flags.model);
    const events = await connection.call("history", { model, entities, since, until, last });
    if (flags.count === undefined && events.length === last) note(`These are the last ${last}; -n shows more.`);
    if (format !== "tabular") {
      const entries = events.map((event) => {
        const { date, clock, fraction, offset } = wallTime(event.time, zone);
        return { ...event, time: `${date}T${clock}${fraction}${offset}` };
      });
      return emitDocument(entries, { format, output });
    }
    if (events.length === 0) note("Nothing in the history matches.");
    const rows = events.map((event) => [
      showMoment(event.time, zone),
      event.source === "user" ? `user ${event.by}` : event.source,
      sentence(event),
    ]);
    return emit(rows.length === 0 ? "" : table(["Time", "By", "Event"], rows), output);
  },
});
