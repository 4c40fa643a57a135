import type { Clock } from "../../base/ports.ts";
import type { Journal } from "../../engine/journal.ts";
import type { ControllerFolder } from "../../host/controller-folder.ts";
import { openJournal } from "../../store/sqlite-journal.ts";
import type { CharmLibrary } from "../ports.ts";
import { packFolder } from "./backup.ts";
import { CharmStore } from "./charm-store.ts";
import { FileStore } from "./file-store.ts";
import type { KeptLogs, Uploads } from "./kept.ts";
import { SqliteLogBook } from "./log-book.ts";
import type { LogBounds } from "./log-limits.ts";
import type { Note } from "./output.ts";
import { withReserve } from "./reserved-journal.ts";
import { copyForUpgrade } from "./upgrade-trial.ts";

/** Where a controller keeps its model, files and logs. Only the process that runs the engine opens it. */
export interface Storage {
  readonly charms: Uploads & CharmLibrary;
  readonly resources: Uploads;
  readonly logs: KeptLogs;
  /** Called for each load, and so again after a failed commit. */
  openJournal(): Journal | Promise<Journal>;
  backup(): AsyncIterable<Uint8Array>;
  /** Writes the model to a new SQLite file, on which an upgrade is rehearsed. */
  copyTo(path: string): void | Promise<void>;
  close(): void | Promise<void>;
}

export function folderStorage(folder: ControllerFolder, clock: Clock, note: Note, bounds?: LogBounds): Storage {
  const logs = new SqliteLogBook(folder.path("logBook"), clock, note, bounds);
  return {
    charms: new CharmStore(folder.path("charms"), clock),
    resources: new FileStore(folder.path("resources"), "resource", clock),
    logs,
    openJournal: () => withReserve(() => openJournal(folder.path("database")), folder.root),
    backup: () => packFolder(folder),
    copyTo: (path) => copyForUpgrade(folder.path("database"), path),
    close: () => logs.close(),
  };
}
