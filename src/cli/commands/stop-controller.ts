import { stopController } from "../../admin/lifecycle.ts";
import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { controllerFlag, eitherName } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Park a local controller and its machines.",
  details: 'Nothing is lost, and nothing brings them back until "grigri start-controller".',
  arguments: "[NAME]",
  flags: controllerFlag,
  examples: ["dev"],
  async run([name], flags) {
    const files = new ClientFiles();
    const { controller } = chooseController(files, eitherName(name, flags.controller));
    await withActivity(`Stopping controller "${controller}"`, (reporter) =>
      stopController(files, controller, reporter),
    );
    note(`Controller "${controller}" is stopped. To bring it back: grigri start-controller ${controller}`);
  },
});
