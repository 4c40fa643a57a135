import { commandSets } from "../../base/access.ts";
import { defineCommand } from "../command.ts";
import { oneOf } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Guard a model against accidents, by disabling a set of commands.",
  details: `SET is one of these. It holds for every user, even with --force.
  destroy-model  destroy-model, destroy-controller and kill-controller
  remove-object  those, and removing applications, units, relations, machines, storage and secrets
  all            every change to the model`,
  arguments: "SET [MESSAGE...]",
  flags: modelFlag,
  examples: ['destroy-model "this is production"', "all -m shop frozen until Monday"],
  async run([set = "", ...words], flags) {
    const commands = oneOf(commandSets, set);
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("disable-command", { model, commands, message: words.join(" ") }));
  },
});
