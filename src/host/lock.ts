/**
 * A lock between processes. Node has no flock, so this borrows SQLite's: a POSIX record lock, which the kernel drops
 * when its holder dies and which no child inherits. The holder must not open the file in any other way, since closing
 * that descriptor would drop the lock too.
 */
import { statSync } from "node:fs";
import { describeError, GrigriError } from "../base/errors.ts";

interface LockDatabase {
  exec(sql: string): void;
  close(): void;
}

export interface Lock {
  /** False once the file has been deleted or replaced, after which it keeps nobody out. */
  intact(): boolean;
  release(): void;
}

/** Keeps the garbage collector from closing a database, and so releasing its lock. */
const held = new Set<LockDatabase>();

/** Undefined if someone else holds it. Of several that try at once, exactly one succeeds. */
export function tryLock(path: string, openDatabase: (path: string) => LockDatabase): Lock | undefined {
  const inode = (): bigint | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
  let database: LockDatabase | undefined;
  try {
    database = openDatabase(path);
    const opened = inode();
    // Not EXCLUSIVE, which also waits for readers: two rivals, each reading on its way in, could both lose.
    database.exec("PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return hold(database, () => opened !== undefined && inode() === opened);
  } catch (cause) {
    database?.close();
    if (describeError(cause).includes("database is locked")) return undefined;
    throw new GrigriError("storage-failed", `cannot lock ${path}`, {
      cause,
      detail: describeError(cause),
      hint: "check the folder's permissions, and that its file system supports locks",
    });
  }
}

function hold(database: LockDatabase, intact: () => boolean): Lock {
  held.add(database);
  return {
    intact,
    release() {
      if (held.delete(database)) database.close();
    },
  };
}
