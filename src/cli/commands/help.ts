import { defineCommand } from "../command.ts";
import { findCommand } from "../find-command.ts";
import { commandHelp, overview } from "../render/help.ts";
import { print } from "../terminal.ts";

export const command = defineCommand({
  summary: "List the commands, or explain one.",
  arguments: "[COMMAND]",
  flags: {},
  examples: ["deploy"],
  async run([topic = "commands"], _flags, catalogue) {
    await print(topic === "commands" ? await overview(catalogue) : commandHelp(await findCommand(catalogue, topic)));
  },
});
