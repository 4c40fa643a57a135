/** A daemon's part in `move-database`. It loads nothing of PostgreSQL unless a move is asked for or under way. */
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isSameDatabase, parseDatabaseUrl } from "../../base/database-url.ts";
import { asGrigriError, describeError, GrigriError } from "../../base/errors.ts";
import type { ControllerFolder } from "../../host/controller-folder.ts";
import { flush, writeDurably } from "../../host/files.ts";
import { beginMove, readMove } from "../../host/move-file.ts";
import type { MoveState, TlsFiles } from "../../protocol/database.ts";
import type { Mover } from "../ports.ts";
import type { Note } from "./output.ts";

/** Lets the reply go out first. */
const restartAfterMs = 100;

export class FolderMover implements Mover {
  readonly #folder: ControllerFolder;
  readonly #controller: string;
  readonly #restart: (why: string) => void;
  /** The URL of the move that is under way. */
  #moving: string | undefined;
  #failure: GrigriError | undefined;

  constructor(folder: ControllerFolder, controller: string, restart: (why: string) => void) {
    this.#folder = folder;
    this.#controller = controller;
    this.#restart = restart;
  }

  /** Before the folder's storage is opened. */
  async finish(note: Note): Promise<void> {
    const folder = this.#folder;
    const url = folder.databaseUrl();
    if (url === undefined || !existsSync(folder.path("database"))) return;
    try {
      await (await import("./database-move.ts")).finishMove(folder, url, this.#controller, note);
    } catch (error) {
      if (readMove(folder)?.kind !== "move") throw error;
      note(`staying on SQLite: ${describeError(error)}`);
      this.#failure = asGrigriError(error);
      rmSync(folder.path("databaseUrl"));
      flush(folder.root);
      rmSync(folder.path("move"));
    }
  }

  state(): MoveState {
    const url = this.#moving ? undefined : this.#folder.databaseUrl();
    return {
      database: url && parseDatabaseUrl(url).shown,
      moving: this.#moving !== undefined,
      failure: this.#failure?.toJSON(),
    };
  }

  async begin(given: string, tls: TlsFiles, requireCalm: () => void): Promise<void> {
    parseDatabaseUrl(given);
    if (isThere(this.#moving ?? this.#folder.databaseUrl(), given)) return;
    requireCalm();
    [this.#moving, this.#failure] = [given, undefined];
    try {
      const url = this.#withFiles(given, tls);
      await (await import("./database-move.ts")).rehearseMove(this.#folder, url, this.#controller);
      requireCalm();
      // What is committed from now until the restart is in `model.db`, and so goes too.
      beginMove(this.#folder, "move", url);
      setTimeout(() => this.#restart("moving the state to PostgreSQL"), restartAfterMs);
    } catch (error) {
      [this.#moving, this.#failure] = [undefined, asGrigriError(error)];
      throw error;
    }
  }

  /** The URL names the client's files, and a controller keeps copies. */
  #withFiles(url: string, tls: TlsFiles): string {
    const folder = this.#folder.path("databaseTls");
    return url.replace(/(?<=[?&])(sslrootcert|sslcert|sslkey)=[^&]*/g, (_, name: keyof TlsFiles) => {
      const path = join(folder, `${name}.pem`);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeDurably(path, tls[name] ?? "");
      return `${name}=${path.split("/").map(encodeURIComponent).join("/")}`;
    });
  }
}

/** Throws if the state is in another database. */
function isThere(present: string | undefined, wanted: string): boolean {
  if (present === undefined) return false;
  if (isSameDatabase(present, wanted)) return true;
  const from = parseDatabaseUrl(present);
  throw new GrigriError("conflict", `the controller's state is already in ${from.shown}, or on its way there`, {
    hint: 'to take it elsewhere, run "grigri create-backup", and then "grigri restore-backup FILE --database-url URL"',
  });
}
