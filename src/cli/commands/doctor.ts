import { GrigriError } from "../../base/errors.ts";
import { count } from "../../base/names.ts";
import { defineCommand } from "../command.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { checkUp } from "../render/diagnosis.ts";
import { controllerFlag, openController } from "../session.ts";

export const command = defineCommand({
  summary: "Compare a controller's records with what its clouds hold.",
  details: "It changes nothing, and exits with 1 if it finds anything but a user's own copies of machines.",
  flags: { ...controllerFlag, ...formatFlags("tabular", "json", "yaml") },
  examples: ["", "--format json"],
  async run(_args, { controller, format, output }) {
    const connection = await openController(controller);
    const result = await connection.call("doctor", {});
    await (format === "tabular" ? emit(checkUp(result), output) : emitDocument(result, { format, output }));
    const faults = result.findings.filter(({ kind }) => kind !== "copy").length;
    if (faults > 0)
      throw new GrigriError("conflict", `controller "${connection.name}" has ${count(faults, "problem")}`);
  },
});
