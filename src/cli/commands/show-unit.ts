import { defineCommand } from "../command.ts";
import { text, toggle } from "../flags.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Show units, and the data of their relations.",
  details: "The application data of a relation is that of the other side, as the unit's charm reads it.",
  arguments: "UNIT...",
  flags: {
    ...modelFlag,
    endpoint: text("NAME", "Show only the relations of this endpoint"),
    "related-unit": text("UNIT", "Show only the relations with this unit, and no other's data"),
    app: toggle("Show only application data"),
    ...formatFlags("yaml", "json"),
  },
  examples: ["web/0", "web/leader --endpoint db --app", "web/0 --related-unit store/1 --format json"],
  async run(units, flags) {
    const filter = { endpoint: flags.endpoint, relatedUnit: flags["related-unit"], applicationOnly: flags.app };
    const { connection, model } = await openModel(flags.model);
    await emitDocument(await connection.call("show-unit", { model, units, ...filter }), flags);
  },
});
