import { existsSync } from "node:fs";
import { createBackup } from "../../admin/backup/contents.ts";
import { GrigriError } from "../../base/errors.ts";
import { loadClientState } from "../../client/snapshot.ts";
import { chooseController } from "../../client/target.ts";
import { unusedPath } from "../../host/files.ts";
import { withActivity } from "../activity.ts";
import { passphraseFlag, readPassphrase } from "../backup.ts";
import { defineCommand } from "../command.ts";
import { text, toggle } from "../flags.ts";
import { connectTo, controllerFlag, eitherName } from "../session.ts";
import { note, print } from "../terminal.ts";

export const command = defineCommand({
  summary: "Save a running controller's state in a file.",
  details: `The file holds the database, charms, resources and keys, and your password: whoever can read it controls
everything that the controller does. It holds no logs, and none of the workloads' data. With --encrypt the
passphrase comes from --passphrase-file, GRIGRI_BACKUP_PASSPHRASE or the terminal. Prints the file's name.`,
  flags: {
    ...controllerFlag,
    model: text("CONTROLLER:MODEL", "Another way to name the controller; a backup has every model", { short: "m" }),
    filename: text("FILE", "Where to save it (default CONTROLLER-DATE-TIME.backup); it must not exist"),
    encrypt: toggle("Encrypt it with a passphrase"),
    ...passphraseFlag,
  },
  unsupported: ["--no-download"],
  examples: ["", "--filename prod.backup --encrypt", "--filename prod.backup --passphrase-file ~/passphrase"],
  async run(_, flags) {
    const named = eitherName(/^([^:]+):/.exec(flags.model ?? "")?.[1], flags.controller);
    const target = chooseController(await loadClientState(), named);
    const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
    const path = flags.filename ?? unusedPath(`${target.controller}-${stamp}`, ".backup");
    if (existsSync(path)) {
      throw new GrigriError("already-exists", `${path} exists already`, { hint: "choose another --filename" });
    }
    const file = flags["passphrase-file"];
    const passphrase = flags.encrypt || file !== undefined ? await readPassphrase(file, { isNew: true }) : undefined;
    const size = await withActivity(`Backing up controller "${target.controller}"`, () =>
      createBackup(connectTo(target), target.record, path, passphrase),
    );
    const care = passphrase ? "It is encrypted." : "It holds the controller's keys, and is not encrypted.";
    note(`Saved and checked a backup of controller "${target.controller}" (${Math.ceil(size / 1024)} KiB). ${care}`);
    await print(`${path}\n`);
  },
});
