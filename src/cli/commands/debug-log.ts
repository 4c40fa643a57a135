import { setTimeout as pause } from "node:timers/promises";
import { hasCode } from "../../base/errors.ts";
import { isModuleName, logLabels, logLevels } from "../../base/log.ts";
import { filterLimits } from "../../base/log-filter.ts";
import type { Connection } from "../../client/connection.ts";
import { followLog } from "../../client/follow.ts";
import { defineCommand } from "../command.ts";
import { choice, duration, type Flag, list, refuseTogether, toggle, usageError, whole } from "../flags.ts";
import { moment } from "../moment-flag.ts";
import { colorFlags, emit, formatFlags, utcFlag, wantsColor, zoneOf } from "../output.ts";
import { logLine } from "../render/log.ts";
import { modelFlag, noteReconnecting, openController, openModel } from "../session.ts";
import { note, warn } from "../terminal.ts";

const defaultLines = 10;
const mostLines = 1_000_000_000;
const retryMs = { usual: 1000, least: 100 };

/** A value that could match nothing is refused, since an empty log would pass for an answer. */
const patternKinds = {
  ENTITY: { fits: (text: string) => /^[a-z0-9*/-]+$/.test(text), such: "web, web/0, 3, machine-3 or 'unit-web-*'" },
  MODULE: { fits: isModuleName, such: "juju.provider or unit.web/0" },
  LABEL: { fits: (text: string) => /^#?[\w.=-]+$/.test(text), such: "http" },
};

function patterns(kind: keyof typeof patternKinds, help: string, spelling = {}): Flag<string[]> {
  const { fits, such } = patternKinds[kind];
  const read = (values: readonly string[]): string[] => {
    if (values.length > filterLimits.patterns || values.some(({ length }) => length > filterLimits.length)) {
      throw usageError(`it takes up to ${filterLimits.patterns} values of ${filterLimits.length} characters`);
    }
    const odd = values.find((value) => !fits(value));
    if (odd !== undefined) throw usageError(`"${odd}" can match nothing`, `give one for each flag, such as ${such}`);
    return [...values];
  };
  return { ...list(kind, help, spelling), read };
}

/** `logging-config` writes a label as `#http`, and Juju's `debug-log` as `logger-tags=http`. */
function readLabels(flag: string, values: readonly string[]): string[] {
  return values.map((value) => {
    const label = value.replace(/^(#|logger-tags=)(?=.)/, "");
    if (!logLabels.includes(label)) warn(`--${flag} ${value} matches no line; the labels are: ${logLabels.join(", ")}`);
    return label;
  });
}

/** Returns once the controller has answered. From then on, following a log reconnects by itself. */
async function awaitController(connection: Connection, delayMs: number): Promise<void> {
  for (let failures = 0; ; failures++) {
    try {
      await connection.call("controller", {});
      return;
    } catch (error) {
      if (!hasCode(error, "unreachable", "unavailable")) throw error;
      if (failures === 0) note(`Cannot reach controller "${connection.name}"; trying until it answers.`);
      await pause(delayMs);
    }
  }
}

export const command = defineCommand({
  summary: "Print a model's log, hooks' output included.",
  details: `It starts ${defaultLines} lines from the end. On a terminal it then follows the log; otherwise it exits.
A line must pass every filter, and any one of a filter's repeats. Only matching lines are counted.
The model's logging-config decides which lines are kept: by default, INFO and above.`,
  flags: {
    ...modelFlag,
    firehose: toggle("Show the logs of all the controller's models"),
    replay: toggle("Start at the beginning"),
    lines: whole("Start this many lines from the end (0: all)", 0, mostLines, { short: "n" }),
    limit: whole("Print the last N lines (0: all), or with --replay the first N, and exit", 0, mostLines),
    since: moment("Show all lines from this time on: 90m, 2d, or a date and time"),
    until: moment("Show all lines up to this time, and exit"),
    tail: toggle("Follow the log, even when not on a terminal"),
    "no-tail": toggle("Exit at the end of the log"),
    level: {
      ...choice(logLevels, `Leave out lower levels: ${logLevels.join(", ")}`, { short: "l" }),
      placeholder: "LEVEL",
    },
    include: patterns("ENTITY", "Show only this unit, application, machine or tag; * is any text", { short: "i" }),
    exclude: patterns("ENTITY", "Leave out this entity", { short: "x" }),
    "include-module": patterns("MODULE", "Show only this module and those below it"),
    "exclude-module": patterns("MODULE", "Leave out this module and those below it"),
    "include-labels": patterns("LABEL", "Show only lines with this label", { alias: "include-label" }),
    "exclude-labels": patterns("LABEL", "Leave out lines with this label", { alias: "exclude-label" }),
    retry: toggle("Wait for a controller that cannot be reached at the start"),
    "retry-delay": duration("The pause between the attempts of --retry (default 1s)"),
    date: toggle("Show dates as well as times"),
    ms: toggle("Show milliseconds"),
    location: toggle("No effect: lines have no source location"),
    ...utcFlag,
    ...formatFlags("text", "json"),
    ...colorFlags,
  },
  examples: [
    "",
    "--replay --no-tail --level WARNING",
    "--since 2h --until 30m",
    "--include web/0 --limit 100 --format json",
    "-m controller --replay --include-module juju.provider.openstack",
  ],
  async run(_args, flags) {
    refuseTogether(flags, ["tail", "no-tail"], ["tail", "limit"], ["lines", "no-tail"]);
    refuseTogether(flags, ["lines", "limit"], ["lines", "replay"], ["tail", "until"]);
    const { since, until } = flags;
    if ((since ?? 0) > (until ?? Number.POSITIVE_INFINITY)) throw usageError("--since is later than --until");
    const usualLines = since === undefined && until === undefined ? defaultLines : 0;
    const { lines, limit, replay, output, firehose, "retry-delay": delayMs = retryMs.usual } = flags;
    if (flags["retry-delay"] !== undefined && !flags.retry) throw usageError("--retry-delay needs --retry");
    if (delayMs < retryMs.least) throw usageError(`--retry-delay must be at least ${retryMs.least}ms`);
    if (flags.location) warn("--location has no effect: lines have no source location");
    const style = { ...flags, json: flags.format === "json", color: wantsColor(flags), zone: zoneOf(flags) };
    const onTerminal = output === undefined && process.stdout.isTTY;
    const follows = !flags["no-tail"] && limit === undefined && until === undefined && (flags.tail || onTerminal);

    const { connection, model } =
      firehose && !flags.model
        ? { connection: await openController(undefined), model: null }
        : await openModel(flags.model);
    const params = {
      model: firehose ? null : model,
      backlog: replay ? null : (lines ?? limit ?? usualLines) || null,
      level: flags.level,
      since,
      until,
      include: flags.include,
      exclude: flags.exclude,
      includeModules: flags["include-module"],
      excludeModules: flags["exclude-module"],
      includeLabels: readLabels("include-labels", flags["include-labels"]),
      excludeLabels: readLabels("exclude-labels", flags["exclude-labels"]),
    };
    if (flags.retry) await awaitController(connection, delayMs);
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
