import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Take an SSH key off a model's machines.",
  details:
    "Name it by its fingerprint, MD5 or SHA256, by its comment, or whole. A comment names every key that has it.",
  arguments: "FINGERPRINT|COMMENT|KEY...",
  flags: modelFlag,
  examples: ["me@laptop", "45:7f:33:2c:10:4e:6c:14:e3:a1:a4:c8:b2:e1:34:b4"],
  async run(keys, flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("remove-ssh-keys", { model, keys }));
  },
});
