import { logLevels } from "../../base/log.ts";
import { followLog } from "../../client/follow.ts";
import { defineCommand } from "../command.ts";
import { choice, list, refuseTogether, toggle, whole } from "../flags.ts";
import { colorFlags, emit, formatFlags, utcFlag, wantsColor, zoneOf } from "../output.ts";
import { logLine } from "../render/log.ts";
import { modelFlag, noteReconnecting, openModel } from "../session.ts";

const defaultLines = 10;
const mostLines = 1_000_000_000;

export const command = defineCommand({
  summary: "Print a model's log, hooks' output included.",
  details: `It starts ${defaultLines} lines from the end. On a terminal it then follows the log; otherwise it exits.`,
  flags: {
    ...modelFlag,
    replay: toggle("Start at the beginning"),
    lines: whole("Start this many lines from the end (0: all)", 0, mostLines, { short: "n" }),
    limit: whole("Print the last N lines (0: all), or with --replay the first N, and exit", 0, mostLines),
    tail: toggle("Follow the log, even when not on a terminal"),
    "no-tail": toggle("Exit at the end of the log"),
    level: {
      ...choice(logLevels, `Leave out lower levels: ${logLevels.join(", ")}`, { short: "l" }),
      placeholder: "LEVEL",
    },
    include: list("ENTITY", "Show only this unit, application, machine or tag; * is any text", { short: "i" }),
    exclude: list("ENTITY", "Leave out this entity", { short: "x" }),
    "include-module": list("MODULE", "Show only this module and those below it"),
    "exclude-module": list("MODULE", "Leave out this module and those below it"),
    date: toggle("Show dates as well as times"),
    ms: toggle("Show milliseconds"),
    ...utcFlag,
    ...formatFlags("text", "json"),
    ...colorFlags,
  },
  unsupported: `--include-labels --exclude-labels --firehose
    --location --retry --retry-delay`.split(/\s+/),
  examples: ["", "--replay --no-tail --level WARNING", "--limit 100 --format json"],
  async run(_args, flags) {
    refuseTogether(flags, ["tail", "no-tail"], ["tail", "limit"], ["lines", "limit"], ["lines", "replay"]);
    const { lines, limit, replay, level, output } = flags;
    const style = { ...flags, json: flags.format === "json", color: wantsColor(flags), zone: zoneOf(flags) };
    const onTerminal = output === undefined && process.stdout.isTTY;
    const follows = !flags["no-tail"] && limit === undefined && (flags.tail || onTerminal);
    const backlog = replay ? null : (lines ?? limit ?? defaultLines) || null;

    const { connection, model } = await openModel(flags.model);
    const params = {
      model,
      backlog,
      level,
      include: flags.include,
      exclude: flags.exclude,
      includeModules: flags["include-module"],
      excludeModules: flags["exclude-module"],
    };
    const batches = follows
      ? followLog(connection, params, { onLost: noteReconnecting })
      : connection.stream("debug-log", params);
    if (output !== undefined) await emit("", output);
    let left = limit || Number.POSITIVE_INFINITY;
    for await (const entries of batches) {
      const text = entries.slice(0, left).map((entry) => logLine(entry, style));
      await emit(text.join(""), output, "a");
      left -= text.length;
      if (left === 0) break;
    }
  },
});
