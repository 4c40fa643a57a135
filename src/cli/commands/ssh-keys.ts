import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { printable } from "../render/text.ts";
import { modelFlag, openModel } from "../session.ts";
import { note, print } from "../terminal.ts";

export const command = defineCommand({
  summary: "List the SSH keys that may log in to a model's machines.",
  flags: { ...modelFlag, full: toggle("Show whole keys, and not their fingerprints") },
  examples: ["", "--full"],
  async run(_, flags) {
    const { connection, model } = await openModel(flags.model);
    const keys = await connection.call("ssh-keys", { model });
    if (keys.length === 0) return note('The model has no SSH keys. Add one with "grigri add-ssh-key".');
    const lines = keys.map(({ line, label }) => (flags.full ? line : label));
    await print(printable(`Keys used in model: ${model}\n${lines.join("\n")}\n`));
  },
});
