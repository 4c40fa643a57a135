import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { revisionFlag } from "../secret-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Remove a secret, or one of its revisions.",
  arguments: "ID|NAME",
  flags: { ...modelFlag, revision: revisionFlag("Remove only this revision") },
  examples: ["db-login", "db-login --revision 1"],
  async run([secret = ""], { revision, ...flags }) {
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("remove-secret", { model, secret, revision }));
  },
});
