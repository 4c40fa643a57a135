import { exportBundle } from "../../client/export-bundle.ts";
import { defineCommand } from "../command.ts";
import { text, toggle } from "../flags.ts";
import { emit } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";
import { note, warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Print the model as a bundle.",
  details: `A local charm is written as local:NAME-REVISION, which stands for the one in this model. To deploy the bundle
to another, put the charm's path there.`,
  flags: {
    ...modelFlag,
    filename: text("FILE", "Write to this file instead of stdout"),
    "include-charm-defaults": toggle("Also list the options that have their charm's default"),
    "include-series": toggle("Also give each base by its old name, for older tools"),
  },
  examples: ["", "--filename bundle.yaml --include-charm-defaults"],
  async run(_, flags) {
    const { connection, model } = await openModel(flags.model);
    const charmDefaults = flags["include-charm-defaults"];
    const exported = await exportBundle(connection, { model, charmDefaults, series: flags["include-series"] });
    for (const warning of exported.warnings) warn(warning);
    await emit(exported.text, flags.filename);
    if (flags.filename) note(`Bundle successfully exported to ${flags.filename}`);
  },
});
