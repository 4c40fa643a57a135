import { formatKey, parseKeys } from "../../base/authorized-keys.ts";
import { defineCommand } from "../command.ts";
import { usageError } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Let an SSH key log in to a model's machines.",
  details: "The user is ubuntu, or root on a machine without that user. Machines that exist get the key too.",
  arguments: "KEY...",
  flags: modelFlag,
  examples: ['"$(cat ~/.ssh/id_ed25519.pub)"'],
  async run(words, flags) {
    // Checked here too, so that a private key never leaves this host.
    const keys = words.flatMap(parseKeys).map(formatKey);
    if (keys.length === 0) throw usageError("no key was given");
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("add-ssh-keys", { model, keys }));
  },
});
