import { formatDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import { waitForModel } from "../../client/wait.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { commaList, duration, type Flag, oneOf } from "../flags.ts";
import { problemsOf } from "../render/failure.ts";
import { modelFlag, noteReconnecting, openModel } from "../session.ts";
import { note } from "../terminal.ts";

const workloadStatuses = ["active", "blocked", "waiting", "maintenance", "unknown"];
const defaultTimeoutMs = 600_000;

const names = commaList("STATUS,...", "Also wait until every unit's workload has one of these");
const status: Flag<string[]> = {
  ...names,
  read: (values) => names.read(values).map((name) => oneOf(workloadStatuses, name)),
};

export const command = defineCommand({
  summary: "Wait until a model has settled.",
  details: `A model has settled when its machines are up and no hook is running or due. On a hook error, a halted
refresh or a time-out, this lists what is unmet and exits with 1.`,
  flags: { ...modelFlag, timeout: duration("Give up after this long (default 10m); 0 looks once"), status },
  examples: ["", "--status active --timeout 5m"],
  async run(_args, flags) {
    const { timeout: timeoutMs = defaultTimeoutMs, status: statuses } = flags;
    const { connection, model } = await openModel(flags.model);
    const name = model.slice(model.indexOf("/") + 1);
    const { last, isLost } = await withActivity(`Waiting for model "${name}"`, ({ progress }) =>
      waitForModel(connection, { model, statuses }, { timeoutMs, progress, onLost: noteReconnecting }),
    );
    const problems = last ? problemsOf(last) : [];
    const hint = `for the hooks' output, run: grigri debug-log --replay --no-tail -m ${connection.name}:${name}`;
    if (last?.state === "failed") {
      const isHalted = last.unmet.some(({ reason }) => /^its \w+ halted /.test(reason));
      const what = isHalted ? "a staged refresh has halted" : "a hook failed";
      throw new GrigriError("hook-failed", `${what} in model "${name}"`, { problems, hint });
    }
    if (last?.state !== "settled") {
      const detail = isLost ? "the controller is not answering; this is the last that it reported" : undefined;
      const message = `timed out after ${formatDuration(timeoutMs)} waiting for model "${name}"`;
      throw new GrigriError("timeout", message, { detail, problems, hint });
    }
    note(`Model "${name}" has settled${problems.length > 0 ? ", but not every unit is active:" : "."}`);
    for (const { at, message } of problems) note(`  ${at ? `${at}: ` : ""}${message}`);
  },
});
