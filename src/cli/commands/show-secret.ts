import { decodeSecretContent } from "../../host/secret-content.ts";
import { defineCommand } from "../command.ts";
import { refuseTogether, toggle } from "../flags.ts";
import { emitDocument, formatFlags } from "../output.ts";
import { revisionFlag } from "../secret-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Show a secret, who may read it and, on request, its content.",
  arguments: "ID|NAME",
  flags: {
    ...modelFlag,
    reveal: toggle("Include its content"),
    revision: revisionFlag("The revision to reveal, if not the latest", { short: "r" }),
    revisions: toggle("List its revisions"),
    ...formatFlags("yaml", "json"),
  },
  examples: ["db-login --revisions", "db-login --reveal --revision 2"],
  async run([secret = ""], flags) {
    const { reveal, revision, revisions } = flags;
    refuseTogether(flags, ["revisions", "reveal"], ["revisions", "revision"]);
    const { connection, model } = await openModel(flags.model);
    const { id, details } = await connection.call("show-secret", { model, secret, reveal, revision, revisions });
    const values = details.content && decodeSecretContent(details.content);
    // Juju's JSON has one more level than its YAML, and clients expect it.
    const content = values && flags.format === "json" ? { Data: values } : values;
    await emitDocument({ [id]: { ...details, content } }, flags);
  },
});
