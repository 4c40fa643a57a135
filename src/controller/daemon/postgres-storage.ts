/** A controller's model, files and logs in PostgreSQL, for as long as it holds the lease. */
import { createWriteStream, linkSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Clock } from "../../base/ports.ts";
import { type ControllerFolder, controllerFiles } from "../../host/controller-folder.ts";
import { exportModel } from "../../store/postgres/copy.ts";
import { listFiles, readFile } from "../../store/postgres/files.ts";
import { openPostgresJournal } from "../../store/postgres/journal.ts";
import { atOneMoment, type Session } from "../../store/postgres/session.ts";
import type { Tenure } from "../../store/postgres/tenure.ts";
import { packFolder } from "./backup.ts";
import { CharmStore } from "./charm-store.ts";
import { FileStore } from "./file-store.ts";
import type { LogBounds } from "./log-limits.ts";
import type { Note } from "./output.ts";
import { SharedCharms, SharedFiles } from "./shared-files.ts";
import { SharedLogBook } from "./shared-logs.ts";
import type { Storage } from "./storage.ts";

export async function postgresStorage(
  folder: ControllerFolder,
  tenure: Tenure,
  clock: Clock,
  note: Note,
  bounds?: LogBounds,
): Promise<Storage> {
  const writer = tenure.writer("files");
  const caches = {
    charm: new CharmStore(folder.path("charms"), clock),
    resource: new FileStore(folder.path("resources"), "resource", clock),
  };
  const [charms, resources, logs] = await Promise.all([
    new SharedCharms(caches.charm, "charm", writer, clock).open(),
    new SharedFiles(caches.resource, "resource", writer, clock).open(),
    new SharedLogBook(tenure, clock, note, bounds).open(),
  ]);
  /** As a SQLite controller's folder has them, so that there is one kind of backup. */
  const layOut = async (session: Session, copy: string): Promise<void> => {
    await exportModel(session, join(copy, controllerFiles.database));
    for (const file of await listFiles(session)) {
      const path = join(copy, controllerFiles[`${file.kind}s`], `${file.sha256}.${file.kind}`);
      const cached = caches[file.kind].find(file.sha256);
      if (cached) linkSync(cached, path);
      else await pipeline(readFile({ read: (work) => work(session) }, file), createWriteStream(path, { mode: 0o600 }));
    }
  };
  return {
    ...{ charms, resources, logs },
    openJournal: () => openPostgresJournal(tenure),
    backup: () => packFolder(folder, (copy) => atOneMoment(tenure.url, (session) => layOut(session, copy))),
    copyTo: (path) => atOneMoment(tenure.url, (session) => exportModel(session, path)),
    async close() {
      await logs.close();
      writer.close();
    },
  };
}
