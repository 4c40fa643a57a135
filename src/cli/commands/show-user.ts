import { userDocument } from "../access.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { controllerFlag, openController } from "../session.ts";

export const command = defineCommand({
  summary: "Show a user, by default yourself.",
  arguments: "[USER]",
  flags: { ...controllerFlag, "exact-time": toggle("Show times, and not only dates"), ...formatFlags("yaml", "json") },
  examples: ["", "bob --format json"],
  async run([user], flags) {
    const connection = await openController(flags.controller);
    await emitDocument(userDocument(await connection.call("show-user", { user }), flags["exact-time"]), flags);
  },
});
