import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { confirm, noPromptFlag } from "../prompt.ts";
import { controllerFlag, openController } from "../session.ts";

export const command = defineCommand({
  summary: "Delete instances that doctor found, with their data.",
  details: "Only an instance that carries this controller's mark, and that no model knows, can be harvested.",
  arguments: "INSTANCE...",
  flags: { ...controllerFlag, ...noPromptFlag },
  examples: ["grigri-5e1f3a-2-9c04d7"],
  async run(instances, flags) {
    const connection = await openController(flags.controller);
    const question = `Delete ${instances.join(", ")}, with all data, for good?`;
    if (!flags["no-prompt"]) await confirm(question, "nothing was deleted");
    await reportChanges(await connection.call("harvest", { instances }));
  },
});
