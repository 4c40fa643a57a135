import { defaultWaitMs, settle } from "../../client/wait.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { commaList, duration, type Flag, oneOf } from "../flags.ts";
import { modelFlag, noteReconnecting, openModel } from "../session.ts";
import { note } from "../terminal.ts";

const workloadStatuses = ["active", "blocked", "waiting", "maintenance", "unknown"];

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
    const { timeout: timeoutMs = defaultWaitMs, status: statuses } = flags;
    const { connection, model } = await openModel(flags.model);
    const name = model.slice(model.indexOf("/") + 1);
    const problems = await withActivity(`Waiting for model "${name}"`, ({ progress }) =>
      settle(connection, { model, statuses }, { timeoutMs, progress, onLost: noteReconnecting }),
    );
    note(`Model "${name}" has settled${problems.length > 0 ? ", but not every unit is active:" : "."}`);
    for (const { at, message } of problems) note(`  ${at ? `${at}: ` : ""}${message}`);
  },
});
