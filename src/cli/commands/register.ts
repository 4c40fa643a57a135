import { findKept, isControllerName } from "../../admin/folder.ts";
import { GrigriError, hasCode } from "../../base/errors.ts";
import { Connection } from "../../client/connection.ts";
import { ClientFiles } from "../../client/files.ts";
import { readRegistration } from "../../client/registration.ts";
import { askNewPassword, converse } from "../access-prompt.ts";
import { welcome } from "../access-welcome.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { select } from "../selection.ts";

/** Before the call, which spends the string. */
function checkName(files: ClientFiles, name: string, uuid: string, replace: boolean): void {
  if (!isControllerName(name)) throw new GrigriError("invalid", `"${name}" is not a valid controller name`);
  const known = files.controller(name)?.uuid ?? findKept(files, name)?.manifest.uuid;
  if (known === undefined || (known === uuid && replace)) return;
  throw new GrigriError("already-exists", `this client already has a controller named "${name}"`, {
    hint: known === uuid ? "add --replace to use it as this user from now on" : "choose another name",
  });
}

export const command = defineCommand({
  summary: "Join a controller with the string from add-user, and choose a password.",
  details: `It asks for the string if that is left out, for the password twice, and for a name for the controller.
With no terminal, each answer is a line of stdin.`,
  arguments: "[STRING]",
  flags: { replace: toggle("Replace this client's account on that controller") },
  examples: ["", "eyJ2ZXJzaW9uIjox..."],
  async run([given], { replace }) {
    const files = new ClientFiles();
    const { record, password, name } = await converse(async (ask) => {
      const { controller, record } = readRegistration(given ?? (await ask("Registration string", { secret: true })));
      const password = await askNewPassword(ask);
      return { record, password, name: await ask("A name for this controller", { fallback: controller }) };
    });
    checkName(files, name, record.uuid, replace);
    const session = await new Connection(record, name).call("register", { password }).catch((cause) => {
      if (!hasCode(cause, "unauthorized")) throw cause;
      throw new GrigriError("unauthorized", "the registration string has been used, or has expired", {
        hint: `for a new one, a superuser runs: grigri change-user-password ${record.user} --reset`,
      });
    });
    files.saveController(name, { ...record, password: session.token }, session.access);
    select(files, name);
    await welcome(files, name);
  },
});
