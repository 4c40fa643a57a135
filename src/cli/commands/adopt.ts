import { defineCommand } from "../command.ts";
import { text } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { controllerFlag, openController } from "../session.ts";

export const command = defineCommand({
  summary: "Take instances that doctor found back into their models.",
  details: "Each becomes a machine, with its data left as it is.",
  arguments: "INSTANCE...",
  flags: { ...controllerFlag, base: text("OS@VERSION", "The operating system that they run") },
  examples: ["juju-5e1f3a-2-x7k2", "juju-5e1f3a-2-x7k2 --base debian@12"],
  async run(instances, { controller, base }) {
    const connection = await openController(controller);
    await reportChanges(await connection.call("adopt", { instances, base }));
  },
});
