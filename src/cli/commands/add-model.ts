import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { text } from "../flags.ts";
import { addAndAnnounce, credentialFlag } from "../new-model.ts";
import { noSwitchFlag, select } from "../selection.ts";
import { controllerFlag } from "../session.ts";
import { configFlag, readConfigFlag } from "../settings.ts";

export const command = defineCommand({
  summary: "Create a model, and switch to it.",
  details:
    "A model holds applications and their machines. CLOUD defaults to the controller's. If the controller\nlacks that cloud or credential, it gets this client's.",
  arguments: "NAME [CLOUD[/REGION]]",
  flags: {
    owner: text("USER", "Who is to own it, if not you (for superusers)"),
    ...controllerFlag,
    ...credentialFlag,
    ...configFlag,
    ...noSwitchFlag,
  },
  examples: [
    "shop",
    "shop localhost --config project=shop",
    "test --no-switch --config automatically-retry-hooks=false",
  ],
  async run([name = "", cloud], flags) {
    const config = await readConfigFlag(flags.config);
    const files = new ClientFiles();
    const target = chooseController(files, flags.controller);
    const model = await addAndAnnounce(files, target, name, {
      cloud,
      owner: flags.owner,
      credential: flags.credential,
      config,
    });
    if (!flags["no-switch"]) select(files, target.controller, model);
  },
});
