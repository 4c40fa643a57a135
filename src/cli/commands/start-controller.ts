import { startController } from "../../admin/lifecycle.ts";
import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { controllerFlag, eitherName } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Bring back a parked local controller and its machines.",
  details: 'Its machines come up in the background; "grigri wait" returns when they have.',
  arguments: "[NAME]",
  flags: controllerFlag,
  examples: ["dev"],
  async run([name], flags) {
    const files = new ClientFiles();
    const { controller } = chooseController(files, eitherName(name, flags.controller));
    await withActivity(`Starting controller "${controller}"`, (reporter) =>
      startController(files, controller, reporter),
    );
    note(`Controller "${controller}" is running.`);
  },
});
