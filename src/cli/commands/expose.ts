import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Let an application's open ports be reached from outside.",
  details: 'On the local cloud they are published on loopback, and "grigri status" shows where.',
  arguments: "APP",
  flags: modelFlag,
  unsupported: ["--endpoints", "--to-cidrs", "--to-spaces"],
  examples: ["proxy"],
  async run([application = ""], flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("expose", { model, application }));
  },
});
