/**
 * The way from SQLite to PostgreSQL, for a move and for a restore alike. While a folder has a MoveFile, `model.db` is
 * the truth, and each start copies it again. Deleting that file is the one step that makes PostgreSQL the truth.
 */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { dropByHand } from "../../base/database-url.ts";
import { GrigriError } from "../../base/errors.ts";
import { type ControllerFolder, controllerFiles } from "../../host/controller-folder.ts";
import { flush } from "../../host/files.ts";
import { readMove } from "../../host/move-file.ts";
import { exportModel, importLogs, importModel } from "../../store/postgres/copy.ts";
import { fileKinds, listFiles, putFile } from "../../store/postgres/files.ts";
import { migrate } from "../../store/postgres/schema.ts";
import { atOneMoment } from "../../store/postgres/session.ts";
import { SharedStore } from "../../store/postgres/shared-store.ts";
import { copyDatabase, removeDatabase } from "../../store/sqlite.ts";
import { openJournal } from "../../store/sqlite-journal.ts";
import type { Note } from "./output.ts";

/** Every key of a large model is checked at the commit. */
const importMs = 600_000;

/** Copies all once while the controller serves. That proves that it fits, and leaves little for the restart to copy. */
export async function rehearseMove(folder: ControllerFolder, url: string, controller: string): Promise<void> {
  const store = new SharedStore(url, controller);
  const snapshot = `${folder.path("database")}.moving`;
  try {
    await store.create();
    if (await store.hasServed()) {
      throw new GrigriError("conflict", `the database ${store.url.shown} holds an earlier state of this controller`, {
        hint: `use an empty database, or if that state is of no use, ${dropByHand}`,
      });
    }
    try {
      removeDatabase(snapshot);
      copyDatabase(folder.path("database"), snapshot);
      await copyInto(store, folder, snapshot);
    } catch (error) {
      await store.drop().catch(() => {});
      throw error;
    }
  } finally {
    store.close();
    removeDatabase(snapshot);
  }
}

/** At a daemon's start, with nothing else open. */
export async function finishMove(folder: ControllerFolder, url: string, controller: string, note: Note): Promise<void> {
  const move = readMove(folder);
  const store = new SharedStore(url, controller);
  try {
    if (move) {
      // It may be a backup that an older release took.
      openJournal(folder.path("database")).close();
      await store.create();
      if (move.kind === "restore" && (await store.hasServed())) await keepReplaced(store, folder, note);
      await copyInto(store, folder, folder.path("database"));
      rmSync(folder.path("move"));
      flush(folder.root);
      note(`the state is now in ${store.url.shown}`);
    }
  } finally {
    store.close();
  }
  // Out of the way, so that nothing takes them for the present.
  const aside = folder.path("beforeMove");
  if (move) rmSync(aside, { recursive: true, force: true });
  mkdirSync(aside, { recursive: true, mode: 0o700 });
  for (const file of [folder.path("logBook"), folder.path("database")])
    for (const path of [`${file}-shm`, `${file}-wal`, file])
      if (existsSync(path)) renameSync(path, join(aside, basename(path)));
}

/** A restore deletes nothing. The old members are fenced first, so that this is their last word. */
async function keepReplaced(store: SharedStore, folder: ControllerFolder, note: Note): Promise<void> {
  const kept = folder.path("replacedDatabase");
  // From a start that was cut short, since when the database may have been overwritten.
  if (existsSync(kept)) return;
  await (await store.seize()).release();
  await atOneMoment(store.url, (session) => exportModel(session, `${kept}.partial`));
  renameSync(`${kept}.partial`, kept);
  flush(folder.root);
  note(`what the database held is kept in ${kept}`);
}

/** Files and logs that are there already are not sent again. */
async function copyInto(store: SharedStore, folder: ControllerFolder, model: string): Promise<void> {
  const tenure = await store.seize();
  try {
    const writer = tenure.writer("journal");
    const there = new Set((await writer.read(listFiles)).map(({ kind, sha256 }) => `${sha256}.${kind}`));
    for (const kind of fileKinds) {
      const files = join(folder.root, controllerFiles[`${kind}s`]);
      for (const name of existsSync(files) ? readdirSync(files) : []) {
        if (!name.endsWith(`.${kind}`) || there.has(name)) continue;
        await putFile(writer, { kind, sha256: name.slice(0, 64) }, join(files, name)).catch((error) => {
          // Unless it has been swept meanwhile.
          if (existsSync(join(files, name))) throw error;
        });
      }
    }
    if (existsSync(folder.path("logBook"))) await importLogs(writer, folder.path("logBook"));
    await writer.write((session) => migrate(session).then(() => importModel(session, model)), importMs);
  } finally {
    await tenure.release();
  }
}
