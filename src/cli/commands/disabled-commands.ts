import { splitModelName } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { table } from "../render/table.ts";
import { modelFlag, openController, openModel } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "List the sets of commands that are disabled.",
  flags: { ...modelFlag, all: toggle("In every model (for superusers)"), ...formatFlags("tabular", "json", "yaml") },
  examples: ["", "--all --format json"],
  async run(_args, { all, format, output, ...flags }) {
    const { connection, model } = all
      ? { connection: await openController(splitModelName(flags.model ?? "").controller), model: undefined }
      : await openModel(flags.model);
    const models = await connection.call("disabled-commands", { model });
    const blocks = models.flatMap((each) => each.blocks);
    const byModel = models.map(({ name, uuid, owner, blocks }) => {
      return { name, "model-uuid": uuid, owner, "disabled-commands": blocks.map(({ commands }) => commands).sort() };
    });
    if (format !== "tabular") {
      const bySet = blocks.map(({ commands, message }) => ({ "command-set": commands, message: message || undefined }));
      return emitDocument(all ? byModel : bySet, { format, output });
    }
    if (blocks.length === 0) return note("No commands are currently disabled.");
    const rows = all
      ? byModel.map((each) => [each.name, each["model-uuid"], each.owner, each["disabled-commands"].join(", ")])
      : blocks.map(({ commands, message }) => [commands, message]);
    const headings = all ? ["Name", "Model UUID", "Owner", "Disabled commands"] : ["Disabled commands", "Message"];
    return emit(table(headings, rows), output);
  },
});
