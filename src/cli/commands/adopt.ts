import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { controllerFlag, openController } from "../session.ts";

export const command = defineCommand({
  summary: "Take instances that doctor found back into their models.",
  details: "Each becomes a machine, with its data left as it is.",
  arguments: "INSTANCE...",
  flags: controllerFlag,
  examples: ["grigri-5e1f3a-2-9c04d7"],
  async run(instances, { controller }) {
    const connection = await openController(controller);
    await reportChanges(await connection.call("adopt", { instances }));
  },
});
