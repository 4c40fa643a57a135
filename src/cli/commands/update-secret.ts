import { contentUsage } from "../../host/secret-content.ts";
import { defineCommand } from "../command.ts";
import { optionalToggle, text, usageError } from "../flags.ts";
import { reportChanges } from "../output.ts";
import { contentFlags, contentHelp, readContent } from "../secret-flags.ts";
import { modelFlag, openModel } from "../session.ts";

export const command = defineCommand({
  summary: "Change a secret's content, name or description.",
  details: `New content replaces every key, in a new revision, and its readers get secret-changed.\n${contentHelp}`,
  arguments: `ID|NAME ${contentUsage}`,
  flags: {
    ...modelFlag,
    ...contentFlags,
    name: text("NAME", "Its new name"),
    "auto-prune": optionalToggle("Remove each old revision once no unit tracks it; =false keeps them again"),
  },
  examples: ["db-login --file login.yaml", "db-login --name old-login --auto-prune"],
  async run([secret = "", ...words], flags) {
    const content = await readContent(secret, words, flags.file);
    const change = { content, name: flags.name, description: flags.info, autoPrune: flags["auto-prune"] };
    if (Object.values(change).every((value) => value === undefined))
      throw usageError("there is nothing to update", "give KEY=VALUE, --file, --name, --info or --auto-prune");
    const { connection, model } = await openModel(flags.model);
    await reportChanges(await connection.call("update-secret", { model, secret, ...change }));
  },
});
