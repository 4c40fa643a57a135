/** A restore's dealings with PostgreSQL: the database that it goes to, and the one that the old controller had. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { dropByHand, parseDatabaseUrl } from "../../base/database-url.ts";
import { describeError } from "../../base/errors.ts";
import { ControllerFolder } from "../../host/controller-folder.ts";
import { requireRemote, withStore } from "../database.ts";
import { kindOf } from "../folder.ts";
import type { RestoreJob, RestoreRequest } from "./restore.ts";

/** While the old controller still runs. Rejects unless the database is empty, or this controller's. */
export async function checkTarget({ backup: { manifest }, databaseUrl }: RestoreRequest): Promise<void> {
  if (databaseUrl === undefined) return;
  if (kindOf(manifest.cloud) === "hosted") requireRemote(databaseUrl);
  await withStore(databaseUrl, manifest.uuid, (store) => store.exists());
}

/**
 * After the old members have been stopped: one that somebody starts again can then never hold the lease. Resolves to a
 * folder with a copy of their model. That database may be the very thing that is broken, so a failure is only told.
 */
export async function fenceOld(job: RestoreJob): Promise<ControllerFolder | undefined> {
  const { folder, backup, scratch, reporter, databaseUrl } = job;
  const url = folder.databaseUrl();
  if (url === undefined) return undefined;
  const { shown } = parseDatabaseUrl(url);
  const old = new ControllerFolder(join(scratch, "old"));
  try {
    const { atOneMoment } = await import("../../store/postgres/session.ts");
    const { exportModel } = await import("../../store/postgres/copy.ts");
    return await withStore(url, backup.manifest.uuid, async (store) => {
      if (!(await store.exists())) return undefined;
      await store.retire();
      if (databaseUrl === undefined || parseDatabaseUrl(databaseUrl).shown !== shown)
        reporter.warn(`the old state stays in ${shown}; once it is of no use, ${dropByHand}`);
      mkdirSync(old.root, { recursive: true, mode: 0o700 });
      await atOneMoment(store.url, (session) => exportModel(session, old.path("database")));
      return old;
    });
  } catch (error) {
    reporter.warn(`the old members are stopped, and must not be started again: ${describeError(error)}`);
    return undefined;
  }
}
