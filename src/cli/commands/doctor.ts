import { GrigriError } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import { defineCommand } from "../command.ts";
import { duration, toggle, usageError } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { checkUp } from "../render/diagnosis.ts";
import { controllerFlag, openController } from "../session.ts";

const usualIntervalMs = 10_000;
const shortestIntervalMs = 1000;

export const command = defineCommand({
  summary: "Compare a controller's records with what its clouds hold.",
  details: `It changes nothing, and exits with 1 if it finds anything but a user's own copies of machines. --repair is for
a controller that its firewall has cut off. It needs only the cloud's credential, and adds only the rules that
the controller has noted on its instance.`,
  flags: {
    ...controllerFlag,
    repair: toggle("Restore the controller's own firewall rules from here"),
    watch: toggle("With --repair: keep checking, and repair each loss"),
    interval: duration("With --watch: the time between checks (default 10s)"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  examples: ["", "--format json", "--repair", "--repair --watch --interval 30s"],
  async run(_args, { controller, format, output, repair, watch, interval }) {
    if (watch && !repair) throw usageError("--watch needs --repair");
    if (interval !== undefined && !watch) throw usageError("--interval needs --watch");
    if (interval !== undefined && interval < shortestIntervalMs) throw usageError("--interval must be 1s or more");
    if (repair) {
      if (format !== "tabular" || output) throw usageError("--repair takes neither --format nor --output");
      const rescue = await import("../repair.ts");
      return watch ? rescue.standGuard(controller, interval ?? usualIntervalMs) : rescue.repair(controller);
    }
    const connection = await openController(controller);
    const result = await connection.call("doctor", {});
    await (format === "tabular" ? emit(checkUp(result), output) : emitDocument(result, { format, output }));
    const faults = result.findings.filter(({ kind }) => kind !== "copy").length;
    if (faults > 0)
      throw new GrigriError("conflict", `controller "${connection.name}" has ${count(faults, "problem")}`);
  },
});
