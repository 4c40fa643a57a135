/** Sends a charm's folder over an application's deployed charm, each time that it changes. */
import { join } from "node:path";
import { asGrigriError, type GrigriError, hasCode } from "../base/errors.ts";
import { same } from "../base/records.ts";
import { type Deployed, type Patch, Patcher } from "../host/refresh-patcher.ts";
import { FolderWatcher } from "../host/refresh-watcher.ts";
import { cannotRead } from "../host/text-file.ts";
import type { CallParams } from "../protocol/operations.ts";
import type { Changed } from "../protocol/results.ts";
import type { Connection } from "./connection.ts";

/** `paths` are those that changed since the last save that was sent. */
export type Save = Readonly<{ paths: readonly string[]; result: Changed }> | Readonly<{ error: GrigriError }>;

type Params = Pick<CallParams<"refresh">, "model" | "application" | "force" | "forceBase">;

/** Ends only by throwing, if the application is not there. Any other failure is yielded, once, and watching goes on. */
export async function* sendSaves(connection: Connection, folder: string, params: Params): AsyncGenerator<Save> {
  const [patcher, watcher] = [new Patcher(folder), new FolderWatcher()];
  const target = { model: params.model, application: params.application };
  let deployed: Deployed = await connection.call("charm-entries", target);
  let sent: Patch | undefined;
  let refused: { sha256: string; error: GrigriError } | undefined;
  let told: GrigriError | undefined;

  const send = async (): Promise<Save | undefined> => {
    const layout = patcher.scan();
    const inside = [...layout.entries.values()].flatMap(({ kind, path }) =>
      kind === "folder" ? join(folder, path) : [],
    );
    watcher.watch([folder, ...inside]);
    const patch = await patcher.patch(layout, deployed);
    if (patch.sha256 === refused?.sha256) throw refused.error;
    refused = undefined;
    if (patch.sha256 === sent?.sha256) return told && { paths: [], result: { changes: [], warnings: [] } };
    try {
      await connection.uploadCharm(patch.archive, patch.sha256);
      const { changes, warnings } = await connection.call("refresh", {
        ...params,
        charm: patch.sha256,
        forceUnits: true,
      });
      const news = patch.warnings.filter((warning) => !sent?.warnings.includes(warning));
      const paths = changedPaths(sent, patch);
      sent = patch;
      return { paths, result: { changes, warnings: [...news, ...warnings] } };
    } catch (error) {
      // With no reply, the controller may have either patch.
      if (hasCode(error, "unreachable", "unavailable", "storage-failed")) sent &&= { ...sent, sha256: "" };
      else {
        const before = deployed;
        deployed = await connection.call("charm-entries", target);
        // Someone else has refreshed the application.
        if (deployed.sha256 !== before.sha256) return send();
        refused = { sha256: patch.sha256, error: asGrigriError(error) };
      }
      throw error;
    }
  };

  try {
    for (;;) {
      try {
        const save = await send();
        told = undefined;
        if (save) yield save;
      } catch (cause) {
        if (hasCode(cause, "not-found") && /^(application|model) /.test(cause.message)) throw cause;
        const { syscall, path } = cause as NodeJS.ErrnoException;
        const error = syscall ? cannotRead(path ?? folder, cause) : asGrigriError(cause);
        if (!same(error.toJSON(), told?.toJSON())) yield { error };
        told = error;
      }
      // The mend may be in a folder that could not be read, and so is not watched.
      await watcher.next(told !== undefined);
    }
  } finally {
    watcher.close();
  }
}

function changedPaths(before: Patch | undefined, after: Patch): string[] {
  const paths = new Set([...after.differences.keys(), ...(before?.differences.keys() ?? [])]);
  return [...paths].filter((path) => before?.differences.get(path) !== after.differences.get(path)).sort();
}
