import { checkBackup } from "../../admin/backup/contents.ts";
import { restoreBackup } from "../../admin/backup/restore.ts";
import { readDatabaseUrl } from "../../admin/database.ts";
import { ClientFiles } from "../../client/files.ts";
import { BackupFile } from "../../host/backup-file.ts";
import { withActivity } from "../activity.ts";
import { describeDifferences, passphraseFlag, readPassphrase } from "../backup.ts";
import { defineCommand } from "../command.ts";
import { text } from "../flags.ts";
import { confirm, noPromptFlag } from "../prompt.ts";
import { openController } from "../session.ts";
import { note, print, warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Build a new controller from a backup, in place of the old one.",
  details: `The old controller is stopped and kept, workloads run on, and agents are given the new address. Nothing is
deleted: what changed since the backup is listed, and removals wait for accept-restore. If this command is
interrupted, repeat it.`,
  arguments: "FILE",
  flags: {
    ...noPromptFlag,
    ...passphraseFlag,
    "database-url": text("URL", "Restore to this PostgreSQL database, and not to SQLite"),
  },
  examples: ["prod.backup", "prod.backup --no-prompt --passphrase-file ~/passphrase"],
  async run([path = ""], flags) {
    const given = flags["database-url"];
    const databaseUrl = given === undefined ? undefined : readDatabaseUrl(given, { warn });
    const file = await BackupFile.open(path);
    const passphrase = file.isEncrypted ? await readPassphrase(flags["passphrase-file"], { isNew: false }) : undefined;
    const backup = await checkBackup(file, passphrase);
    const { name } = backup.manifest;
    const taken = `${new Date(backup.takenAt).toISOString().slice(0, 19).replace("T", " ")} UTC`;
    const question = `Stop controller "${name}", and replace it with one that has its state of ${taken}?`;
    if (!flags["no-prompt"]) await confirm(question, "nothing was restored");

    const files = new ClientFiles();
    const unreached = await withActivity(`Restoring controller "${name}"`, (reporter) =>
      restoreBackup({ files, backup, reporter, databaseUrl }),
    );
    if (!files.currentController()) files.select(name);
    note(`Controller "${name}" is restored to ${taken}, at ${files.controller(name)?.addresses.join(" and ")}.`);
    for (const { subject, reason, repair } of unreached)
      warn(`${subject} could not be told of the new controller: ${reason}\n  run on it: ${repair}`);
    await print(`${await describeDifferences(await openController(name))}\n`);
    note(`Nothing is removed until you run: grigri accept-restore -c ${name}`);
  },
});
