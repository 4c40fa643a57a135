import { importKeys } from "../../client/import-keys.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { reportChanges } from "../output.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Add the SSH keys of a GitHub or Launchpad user to a model.",
  details: 'This host fetches them, once. "remove-ssh-key gh:USER" takes them out again.',
  arguments: "gh:USER|lp:USER...",
  flags: modelFlag,
  examples: ["gh:alice", "lp:bob gh:carol"],
  async run(users, flags) {
    const { connection, model } = await openModel(flags.model);
    const keys = await withActivity("Fetching keys", () => Promise.all(users.map(importKeys)));
    await reportChanges(await connection.call("add-ssh-keys", { model, keys: keys.flat() }));
  },
});
