/** Reads a running controller's folder as it is at one moment. */
import { randomUUID } from "node:crypto";
import { createReadStream, existsSync, linkSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import { entryHead, isEntryName, keptFiles, keptFolders } from "../../host/backup-entries.ts";
import { type ControllerFolder, controllerFiles } from "../../host/controller-folder.ts";
import { copyDatabase } from "../../store/sqlite.ts";

const prefix = "backup-";
const mostAtOnce = 2;
const inUse = new Set<string>();

/** Puts the database, and the files that it names, in a folder. */
type LayOut = (copy: string) => void | Promise<void>;

export async function* packFolder(
  folder: ControllerFolder,
  layOut: LayOut = (copy) => layOutFolder(folder, copy),
): AsyncGenerator<Uint8Array> {
  if (inUse.size >= mostAtOnce) {
    throw new GrigriError("unavailable", `${mostAtOnce} backups are being taken already`, { hint: "try again later" });
  }
  const copy = join(folder.root, prefix + randomUUID());
  inUse.add(copy);
  try {
    for (const name of await snapshot(folder, copy, layOut)) {
      const path = join(copy, name);
      yield entryHead(name, statSync(path).size);
      yield* createReadStream(path);
    }
  } finally {
    inUse.delete(copy);
    rmSync(copy, { recursive: true, force: true });
  }
}

/**
 * With no pause in it, so that no commit or sweep comes between the database and the files that it names. Those are
 * never changed in place, so a link is as good as a copy.
 */
function layOutFolder(folder: ControllerFolder, copy: string): void {
  copyDatabase(folder.path("database"), join(copy, controllerFiles.database));
  for (const name of storedIn(folder.root)) linkSync(join(folder.root, name), join(copy, name));
}

function storedIn(root: string): string[] {
  return keptFolders
    .flatMap((name) => readdirSync(join(root, name)).map((file) => `${name}/${file}`))
    .filter(isEntryName);
}

async function snapshot(folder: ControllerFolder, copy: string, layOut: LayOut): Promise<string[]> {
  try {
    // A crash leaves its copy behind.
    const stale = readdirSync(folder.root).filter((name) => name.startsWith(prefix));
    for (const path of stale.map((name) => join(folder.root, name)))
      if (!inUse.has(path)) rmSync(path, { recursive: true, force: true });
    for (const name of keptFolders) mkdirSync(join(copy, name), { recursive: true, mode: 0o700 });
    await layOut(copy);
    const linked = keptFiles.filter((name) => existsSync(join(folder.root, name)));
    for (const name of linked) linkSync(join(folder.root, name), join(copy, name));
    return [controllerFiles.database, ...linked, ...storedIn(copy)];
  } catch (cause) {
    if (cause instanceof GrigriError) throw cause;
    throw new GrigriError("storage-failed", "cannot copy the controller's state", {
      cause,
      detail: describeError(cause),
      hint: "the controller's disk needs room for a second copy of its database",
    });
  }
}
