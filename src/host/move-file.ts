/** Says that a folder's `model.db` has yet to be copied to the database that its `database.json` names. */
import type { ControllerFolder } from "./controller-folder.ts";
import { readVersioned, writeDurably } from "./files.ts";

/** A move that fails goes back to SQLite. A restore replaces what the database holds. */
export type MoveFile = Readonly<{ version: 1; kind: "move" | "restore" }>;

export function readMove(folder: ControllerFolder): MoveFile | undefined {
  return readVersioned<MoveFile>(folder.path("move"), 1);
}

/** In this order, since a URL alone would say that the state is there already. */
export function beginMove(folder: ControllerFolder, kind: MoveFile["kind"], url: string): void {
  writeDurably(folder.path("move"), JSON.stringify({ version: 1, kind } satisfies MoveFile));
  folder.saveDatabaseUrl(url);
}
