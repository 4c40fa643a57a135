import { commandSets } from "../../base/access.ts";
import { defineCommand } from "../command.ts";
import { oneOf } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Enable a set of commands that was disabled.",
  details: "SET is destroy-model, remove-object or all.",
  arguments: "SET",
  flags: modelFlag,
  examples: ["destroy-model", "all -m shop"],
  async run([set = ""], flags) {
    const commands = oneOf(commandSets, set);
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("enable-command", { model, commands }));
  },
});
