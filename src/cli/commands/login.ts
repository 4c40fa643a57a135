import { GrigriError, hasCode } from "../../base/errors.ts";
import { ClientFiles } from "../../client/files.ts";
import { type ControllerTarget, chooseController } from "../../client/target.ts";
import { converse, passwordFlag } from "../access-prompt.ts";
import { welcome } from "../access-welcome.ts";
import { defineCommand } from "../command.ts";
import { text, usageError } from "../flags.ts";
import { select } from "../selection.ts";
import { connectTo, controllerFlag, eitherName } from "../session.ts";

async function isLoggedIn(target: ControllerTarget): Promise<boolean> {
  try {
    await connectTo(target).call("controller", {});
    return true;
  } catch (error) {
    if (hasCode(error, "unauthorized", "forbidden")) return false;
    throw error;
  }
}

export const command = defineCommand({
  summary: "Log in to a controller that this client knows.",
  details: "The client keeps a token for the session, and not the password.",
  arguments: "[CONTROLLER]",
  flags: { ...controllerFlag, user: text("USER", "Log in as this user", { short: "u" }), ...passwordFlag },
  unsupported: ["--trust"],
  examples: ["", "-u bob -c dev", "-u bob --no-prompt < password.txt"],
  async run([named], flags) {
    const files = new ClientFiles();
    const target = chooseController(files, eitherName(named, flags.controller));
    const { controller, record } = target;
    const known = flags.user ?? (record.user || undefined);
    if (!(await isLoggedIn(target))) {
      if (!known && flags["no-prompt"]) throw usageError("with --no-prompt, give --user");
      const account = await converse(async (ask) => {
        const user = known ?? (await ask("User name"));
        return { user, password: await ask(`Password for ${user} on ${controller}`, { secret: true }) };
      });
      const session = await connectTo({ controller, record: { ...record, ...account } }).call("login", {});
      files.saveAccount(controller, { user: account.user, ...session });
    } else if (known !== record.user) {
      throw new GrigriError("conflict", `already logged in as ${record.user}`, { hint: 'first run "grigri logout"' });
    }
    select(files, controller);
    await welcome(files, controller);
  },
});
