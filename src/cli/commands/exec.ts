import { commandLine } from "../../base/tasks.ts";
import { defineCommand } from "../command.ts";
import { commaList, type Flag, isSet, refuseTogether, text, toggle, usageError } from "../flags.ts";
import { plainExec } from "../render/tasks.ts";
import { openModel } from "../session.ts";
import { attend, startFlags } from "../tasks.ts";

const defaultWaitMs = 300_000;

const parallelToggle = toggle("Do not take the machine lock (the default); --parallel=false waits for it");
const parallel: Flag<boolean> = { ...parallelToggle, read: (values) => parallelToggle.read(["true", ...values]) };

export const command = defineCommand({
  summary: "Run a shell command on units or machines.",
  details: `On a unit, the command runs in the charm's folder with the hook tools, between the unit's hooks. Put "--" before
a command that has flags. The command fails if it exits with anything but 0 on any target.`,
  arguments: "COMMAND...",
  flags: {
    ...startFlags("Stop waiting, and kill the command, after this long (default 5m)"),
    unit: { ...commaList("UNIT,...", "Units, or APP/leader"), short: "u" },
    application: { ...commaList("APP,...", "Every unit of these"), short: "a", alias: "app" },
    machine: commaList("MACHINE,...", "Machines, with no hook tools"),
    all: toggle("Every machine"),
    parallel,
    "execution-group": text("NAME", "Take turns with the group's other tasks on each machine"),
  },
  unsupported: ["--operator", "--color"],
  examples: ["--unit web/0 -- config-get --format json", "--all -- hostname -f", "-a web uptime"],
  async run(words, flags) {
    const { all, unit: units, application: applications, machine: machines } = flags;
    refuseTogether(flags, ["wait", "background"], ["all", "unit"], ["all", "application"], ["all", "machine"]);
    if (![all, units, applications, machines].some(isSet))
      throw usageError("name a target, with --unit, --application, --machine or --all");
    const timeoutMs = flags.wait || defaultWaitMs;
    const session = await openModel(flags.model);
    const queued = await session.connection.call("exec", {
      ...{ model: session.model, command: commandLine(words), all, units, applications, machines },
      timeoutMs: flags.background || !Number.isFinite(timeoutMs) ? 0 : timeoutMs,
      parallel: flags.parallel,
      executionGroup: flags["execution-group"],
    });
    await attend(session, queued, flags, { timeoutMs, narrates: false, plain: plainExec });
  },
});
