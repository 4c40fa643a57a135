import { readDatabaseUrl } from "../../admin/database.ts";
import { moveDatabase } from "../../admin/move-database.ts";
import { ClientFiles } from "../../client/files.ts";
import { chooseController } from "../../client/target.ts";
import { withActivity } from "../activity.ts";
import { defineCommand } from "../command.ts";
import { connectTo, controllerFlag } from "../session.ts";
import { note, warn } from "../terminal.ts";

export const command = defineCommand({
  summary: "Move a running controller's state from SQLite to PostgreSQL.",
  details: `The database must be empty, and owned by the URL's user. The model, its history, charms, resources and logs are copied
while the controller serves; it then restarts, and copies what has changed. Workloads run on. Give the password in
PGPASSWORD, since other users can read a command line. If this command is interrupted, repeat it.`,
  arguments: "URL",
  flags: controllerFlag,
  examples: ["postgres://grigri@db.example.com/grigri", "-c prod 'postgres://grigri@10.0.0.5/grigri?sslmode=require'"],
  async run([given = ""], flags) {
    const url = readDatabaseUrl(given, { warn });
    const files = new ClientFiles();
    const target = chooseController(files, flags.controller);
    const name = target.controller;
    const database = await withActivity(`Moving the state of controller "${name}"`, (reporter) =>
      moveDatabase({ files, name, url, reporter, connection: connectTo(target) }),
    );
    note(`Controller "${name}" keeps its state in ${database}.\nTo add members, run: grigri enable-ha -c ${name}`);
  },
});
