import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { controllerFlag, openController } from "../session.ts";

export const command = defineCommand({
  summary: "Let a disabled user back in, with the access that they had.",
  arguments: "USER",
  flags: controllerFlag,
  examples: ["bob"],
  async run([user = ""], flags) {
    const connection = await openController(flags.controller);
    await reportChanges(await connection.call("enable-user", { user }));
  },
});
