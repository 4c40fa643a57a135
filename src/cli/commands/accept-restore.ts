import { describeDifferences } from "../backup.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { confirm, noPromptFlag } from "../prompt.ts";
import { controllerFlag, openController } from "../session.ts";
import { note, print } from "../terminal.ts";

const consequence = `Removals will go ahead, and each agent will delete the units, and their storage on its own disk, that the
backup does not know. Accept?`;

export const command = defineCommand({
  summary: "List what changed since a restored backup, and let removals go ahead again.",
  details: `Until then a restored controller deletes no instance, volume or firewall rule that it knew of, and its agents
delete no unit's files. First adopt the instances that you want to keep.`,
  flags: { ...controllerFlag, ...noPromptFlag, "dry-run": toggle("Only list the differences") },
  examples: ["--dry-run", "--no-prompt"],
  async run(_, flags) {
    const connection = await openController(flags.controller);
    const { models } = await connection.call("accept-restore", { dryRun: true });
    if (models.length === 0) return note(`Controller "${connection.name}" has no restore to accept.`);
    await print(`${await describeDifferences(connection)}\n`);
    if (flags["dry-run"]) return;
    if (!flags["no-prompt"]) await confirm(consequence, "the restore was not accepted");
    await connection.call("accept-restore", {});
    note("The restore is accepted.");
  },
});
