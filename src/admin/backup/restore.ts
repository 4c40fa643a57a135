/** Builds a controller from a backup. It deletes nothing, and whenever it is killed, the same command finishes it. */
import { chmodSync, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import type { ClientFiles } from "../../client/files.ts";
import { type ControllerFolder, isDismantling } from "../../host/controller-folder.ts";
import { flush } from "../../host/files.ts";
import { beginMove } from "../../host/move-file.ts";
import { exclusively } from "../exclusive.ts";
import { findKept, folderFor, kindOf } from "../folder.ts";
import type { Reporter } from "../reporter.ts";
import type { Backup } from "./contents.ts";
import { checkTarget } from "./restore-database.ts";
import { restoreHosted } from "./restore-hosted.ts";
import { restoreLocal } from "./restore-local.ts";
import { type Moved, redirectAgents, type Unreached } from "./restore-redirect.ts";

export interface RestoreRequest {
  readonly files: ClientFiles;
  readonly backup: Backup;
  readonly reporter: Reporter;
  /** Without one, the new controller uses SQLite. */
  readonly databaseUrl?: string | undefined;
}

export interface RestoreJob extends RestoreRequest {
  readonly folder: ControllerFolder;
  /** Inside `folder`, so that a teardown clears it too. It goes when the restore is over. */
  readonly scratch: string;
  /** The backup, unpacked in `scratch`. */
  readonly copy: ControllerFolder;
}

export async function restoreBackup(request: RestoreRequest): Promise<Unreached[]> {
  const { files, backup, reporter } = request;
  const kind = kindOf(backup.manifest.cloud);
  const folder = folderFor(files, backup.manifest.name, kind);
  return exclusively(folder, reporter, async () => {
    requireName(request, folder);
    await checkTarget(request);
    chmodSync(folder.root, 0o700);
    for (const parent of [dirname(folder.root), files.folder]) flush(parent);
    const scratch = join(folder.root, "restore");
    const restore: (job: RestoreJob) => Promise<Moved> = kind === "local" ? restoreLocal : restoreHosted;
    // An interrupted run may have overwritten it with the backup's.
    const known = existsSync(scratch) ? undefined : files.controller(backup.manifest.name)?.caCert;
    try {
      const copy = await backup.unpack(join(scratch, "backup"));
      if (request.databaseUrl) beginMove(copy, "restore", request.databaseUrl);
      const job = { ...request, folder, scratch, copy };
      const unreached = await redirectAgents(job, await restore(job), known);
      rmSync(scratch, { recursive: true, force: true });
      return unreached;
    } finally {
      // The copy holds the controller's keys, and each run makes its own.
      rmSync(folder.manifest() ? join(scratch, "backup") : scratch, { recursive: true, force: true });
    }
  });
}

function requireName({ files, backup }: RestoreRequest, folder: ControllerFolder): void {
  const { name, uuid } = backup.manifest;
  const present = folder.manifest();
  const holders = [files.controller(name), findKept(files, name)?.manifest, present];
  if (holders.some((holder) => holder && holder.uuid !== uuid)) {
    throw new GrigriError("already-exists", `another controller is already named "${name}"`, {
      hint: "destroy that one first, or set GRIGRI_DATA to another folder",
    });
  }
  if (present && isDismantling(present)) {
    throw new GrigriError("conflict", `controller "${name}" is being destroyed`, {
      hint: `to finish that, run: grigri kill-controller ${name}`,
    });
  }
}
