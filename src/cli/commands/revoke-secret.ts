import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Stop applications from reading a secret.",
  arguments: "ID|NAME APP[,APP]",
  flags: modelFlag,
  examples: ["db-login web", "db-login web,worker"],
  async run([secret = "", list = ""], flags) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("revoke-secret", { model, secret, applications: list.split(",") }));
  },
});
