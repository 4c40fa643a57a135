import { contentUsage } from "../../host/secret-content.ts";
import { defineCommand } from "../command.ts";
import { usageError } from "../flags.ts";
import { contentFlags, contentHelp, readContent } from "../secret-flags.ts";
import { modelFlag, openModel } from "../session.ts";
import { print } from "../terminal.ts";

export const command = defineCommand({
  summary: "Add a secret, and print its URI.",
  details: `${contentHelp} No application can read it before grant-secret.`,
  arguments: `NAME ${contentUsage}`,
  flags: { ...modelFlag, ...contentFlags },
  examples: ["db-login --file login.yaml", 'tls key#file=site.key cert#file=site.crt --info "For the website"'],
  async run([name = "", ...words], flags) {
    const content = await readContent(name, words, flags.file);
    if (!content) throw usageError("the secret has no content", "give KEY=VALUE, or --file");
    const { connection, model } = await openModel(flags.model);
    const { uri } = await connection.call("add-secret", { model, name, description: flags.info, content });
    await print(`${uri}\n`);
  },
});
