import { exclusively } from "../../admin/exclusive.ts";
import { findKept } from "../../admin/folder.ts";
import { firstUser } from "../../base/access.ts";
import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { printRegistration } from "../access.ts";
import { askNewPassword, converse, passwordFlag } from "../access-prompt.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { refuseTogether, toggle } from "../flags.ts";
import { connectTo, controllerFlag } from "../session.ts";
import { note } from "../terminal.ts";

/** The client that bootstrapped a controller keeps a way in of its own, with which it lists the controller again. */
async function renewManifest(files: ClientFiles, name: string): Promise<void> {
  const kept = findKept(files, name);
  if (!kept) return;
  const { token } = await connectTo(chooseController(files, name)).call("login", {});
  await withActivity("Saving the session", (reporter) =>
    exclusively(kept.folder, reporter, async () => {
      const latest = kept.folder.manifest();
      if (latest?.uuid === kept.manifest.uuid) kept.folder.saveManifest({ ...latest, password: token });
    }),
  );
}

export const command = defineCommand({
  summary: "Change your password, or as a superuser, another's.",
  details: "Every other session of that user ends.",
  arguments: "[USER]",
  flags: {
    ...controllerFlag,
    reset: toggle("Remove the password, and print a new registration command"),
    ...passwordFlag,
  },
  examples: ["", "bob --reset", "bob --no-prompt < password.txt"],
  async run([named], flags) {
    refuseTogether(flags, ["reset", "no-prompt"]);
    const files = new ClientFiles();
    const target = chooseController(files, flags.controller);
    const { controller } = target;
    const connection = connectTo(target);
    const { name: user } = await connection.call("show-user", { user: named });
    if (flags.reset) {
      const { key } = await connection.call("reset-password", { user });
      note(`The password of "${user}" has been reset.`);
      return printRegistration(chooseController(files, controller), user, key);
    }
    const password = await converse((ask) => askNewPassword(ask, flags["no-prompt"]));
    const session = await connection.call("set-password", { user, password });
    if (session) files.saveAccount(controller, { user, ...session });
    note(`The password of "${user}" has been changed.`);
    if (session && user === firstUser) await renewManifest(files, controller);
  },
});
