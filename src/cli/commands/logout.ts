import { describeError, GrigriError, hasCode } from "../../base/errors.ts";
import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { connectTo, controllerFlag } from "../session.ts";
import { note, warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "End this client's session on a controller.",
  details: "The admin must first choose a password, as only this client has the one that bootstrap made up.",
  flags: { ...controllerFlag, force: toggle("Even with no password chosen, or no answer from the controller") },
  examples: ["", "-c dev"],
  async run(_args, { controller, force }) {
    const files = new ClientFiles();
    const target = chooseController(files, controller);
    try {
      await connectTo(target).call("logout", { force });
    } catch (error) {
      if (hasCode(error, "unauthorized")) note("The session had already ended.");
      else if (error instanceof GrigriError && (force || error.code === "forbidden"))
        warn(`the controller has not ended the session: ${describeError(error)}`);
      else throw error;
    }
    files.saveAccount(target.controller);
    note(`Logged out of "${target.controller}".`);
  },
});
