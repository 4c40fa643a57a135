import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { confirm } from "../prompt.ts";
import { controllerFlag, openController } from "../session.ts";

export const command = defineCommand({
  summary: "Remove a user, with all their access.",
  details: "Their models keep running. To shut a user out for a while, use disable-user.",
  arguments: "USER",
  flags: { ...controllerFlag, yes: toggle("Do not ask first", { short: "y", alias: "no-prompt" }) },
  examples: ["bob", "bob --yes"],
  async run([user = ""], flags) {
    const connection = await openController(flags.controller);
    if (!flags.yes) {
      await connection.call("show-user", { user });
      await confirm(`Remove user "${user}" from controller "${connection.name}"?`, "nobody was removed");
    }
    await reportChanges(await connection.call("remove-user", { user }));
  },
});
