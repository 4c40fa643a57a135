import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Read the cloud's spaces, subnets and zones again.",
  flags: modelFlag,
  examples: [""],
  async run(_args, flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("reload-spaces", { model }));
  },
});
