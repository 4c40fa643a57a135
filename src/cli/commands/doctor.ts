import { defineCommand } from "../command.ts";
import { duration, isSet, text, toggle, usageError } from "../flags.ts";
import { formatFlags } from "../output.ts";
import { machineFlags } from "../placement-flags.ts";
import { controllerFlag } from "../session.ts";
import { configFlag, readConfigFlag } from "../settings.ts";

const usualIntervalMs = 10_000;
const shortestIntervalMs = 1000;

const cloudFlags = {
  credential: text("NAME", "With CLOUD: the credential, if not its default"),
  base: text("OS@VERSION", "With CLOUD: the operating system of the controller's machine", { alias: "bootstrap-base" }),
  constraints: { ...machineFlags.constraints, help: "With CLOUD: what it must have", alias: "bootstrap-constraints" },
  to: text("HOST", "With CLOUD: its host name, or zone=NAME"),
  config: { ...configFlag.config, help: "With CLOUD: a setting, as for bootstrap" },
};

export const command = defineCommand({
  summary: "Check a controller's health, with a fix for each problem, or check a cloud before a bootstrap.",
  details: `It changes nothing. Without CLOUD it checks the controller, its disk, certificates, clocks, credentials,
agents, stuck entities, leaks, firewall and logs, and exits with 1 if it finds a problem. With CLOUD it runs
bootstrap's pre-flight, needs no controller, and exits with 1 if a check fails. --repair is for
a controller that its firewall has cut off. It needs only the cloud's credential, and adds only the rules that
the controller has noted on its instance.`,
  arguments: "[CLOUD[/REGION]]",
  flags: {
    ...cloudFlags,
    ...controllerFlag,
    report: text("FILE", "Also write a bug report: the checks, versions, status and recent logs, without secrets"),
    repair: toggle("Restore the controller's own firewall rules from here"),
    watch: toggle("With --repair: keep checking, and repair each loss"),
    interval: duration("With --watch: the time between checks (default 10s)"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: [
    "rack",
    "lab/east --constraints mem=8G --config network=private",
    "",
    "--format json",
    "--report grigri-report.txt",
    "--repair",
    "--repair --watch --interval 30s",
  ],
  async run([cloud], { controller, format, output, report, repair, watch, interval, ...flags }) {
    const ofController = Object.entries({ controller, report, repair, watch, interval });
    const [misplaced] = (cloud ? ofController : Object.entries(flags)).find(([, value]) => isSet(value)) ?? [];
    if (misplaced) throw usageError(`--${misplaced} ${cloud ? "is for a controller, and not" : "needs"} a cloud`);
    if (cloud) {
      const { checkCloud } = await import("../preflight.ts");
      const wish = { ...flags, cloud, placement: flags.to, config: await readConfigFlag(flags.config) };
      return checkCloud(wish, { format, output });
    }
    if (watch && !repair) throw usageError("--watch needs --repair");
    if (interval !== undefined && !watch) throw usageError("--interval needs --watch");
    if (interval !== undefined && interval < shortestIntervalMs) throw usageError("--interval must be 1s or more");
    if (repair) {
      if (format !== "tabular" || output) throw usageError("--repair takes neither --format nor --output");
      if (report) throw usageError("--repair takes no --report");
      const rescue = await import("../repair.ts");
      return watch ? rescue.standGuard(controller, interval ?? usualIntervalMs) : rescue.repair(controller);
    }
    const { checkController } = await import("../doctor.ts");
    return checkController(controller, { format, output, report });
  },
});
