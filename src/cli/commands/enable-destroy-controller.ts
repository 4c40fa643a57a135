import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { controllerFlag, openController } from "../session.ts";

export const command = defineCommand({
  summary: "Enable every disabled command in every model, so that the controller can be destroyed.",
  flags: controllerFlag,
  examples: ["", "-c dev"],
  async run(_args, flags) {
    const connection = await openController(flags.controller);
    await reportChanges(await connection.call("enable-destroy-controller", {}));
  },
});
