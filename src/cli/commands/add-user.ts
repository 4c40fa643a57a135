import { loadClientState } from "../../client/snapshot.ts";
import { chooseController } from "../../client/target.ts";
import { printRegistration } from "../access.ts";
import { defineCommand } from "../command.ts";
import { connectTo, controllerFlag } from "../session.ts";
import { note } from "../terminal.ts";

export const command = defineCommand({
  summary: "Add a user, and print the command with which they register.",
  details: 'A new user can log in, and sees no model until you run "grant".',
  arguments: "USER [DISPLAY-NAME]",
  flags: controllerFlag,
  examples: ["bob", 'bob "Bob Brown"'],
  async run([user = "", displayName], flags) {
    const target = chooseController(await loadClientState(), flags.controller);
    const { key } = await connectTo(target).call("add-user", { user, displayName });
    note(`User "${user}" added. To let them see a model, run: grigri grant ${user} read MODEL`);
    // Read again, because a controller that had to be revived may have moved to another port.
    await printRegistration(chooseController(await loadClientState(), target.controller), user, key);
  },
});
