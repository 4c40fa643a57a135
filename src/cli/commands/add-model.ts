import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { addModel, noSwitchFlag, select } from "../selection.ts";
import { controllerFlag } from "../session.ts";
import { configFlag, readConfigFlag } from "../settings.ts";

export const command = defineCommand({
  summary: "Create a model, and switch to it.",
  details: "A model holds applications and their machines. CLOUD defaults to the controller's.",
  arguments: "NAME [CLOUD]",
  flags: { ...controllerFlag, ...configFlag, ...noSwitchFlag },
  unsupported: ["--credential", "--owner"],
  examples: ["shop", "test --no-switch --config automatically-retry-hooks=false"],
  async run([name = "", cloud], flags) {
    const config = await readConfigFlag(flags.config);
    const files = new ClientFiles();
    const target = chooseController(files, flags.controller);
    const model = await addModel(files, target, { name, cloud, config });
    if (!flags["no-switch"]) select(files, target.controller, model);
  },
});
