import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { controllerFlag, openController } from "../session.ts";

export const command = defineCommand({
  summary: "Shut a user out at once, but keep their password and access.",
  arguments: "USER",
  flags: controllerFlag,
  examples: ["bob"],
  async run([user = ""], flags) {
    const connection = await openController(flags.controller);
    await reportChanges(await connection.call("disable-user", { user }));
  },
});
