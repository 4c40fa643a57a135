import { GrigriError, hasCode } from "../base/errors.ts";
import { Connection } from "../client/connection.ts";
import type { ClientFiles, ControllerRecord } from "../client/files.ts";
import type { DestroyRequest } from "./empty-controller.ts";
import { destroyLocal, removeBareFolder } from "./local/destroy.ts";
import { findLocal } from "./local/folder.ts";

/**
 * Removes the models, then the controller, then its entry in the client files. Interrupted at any point, the same
 * call finishes the job. `notes` is the final report.
 */
export async function destroyController(request: DestroyRequest): Promise<{ notes: readonly string[] }> {
  const { files, name } = request;
  const local = findLocal(files, name);
  if (local) return { notes: await destroyLocal(local, request) };
  await removeBareFolder(request);
  const record = files.controller(name);
  if (!record) throw new GrigriError("not-found", `controller "${name}" not found`);
  return { notes: await forgetDestroyed(files, name, record) };
}

/** A local controller without a folder was destroyed but for this entry, unless the entry is a copy from elsewhere. */
async function forgetDestroyed(files: ClientFiles, name: string, record: ControllerRecord): Promise<string[]> {
  if (record.type !== "local" || (await answers(record, name))) {
    throw new GrigriError("unsupported", `cannot destroy controller "${name}": its files are not in ${files.folder}`, {
      hint: "run this command with the client that bootstrapped it",
    });
  }
  files.removeController(name);
  return [`controller "${name}" had no folder in ${files.folder} and did not answer; only its entry was removed`];
}

async function answers(record: ControllerRecord, name: string): Promise<boolean> {
  try {
    await new Connection(record, name).call("controller", {});
    return true;
  } catch (error) {
    return !hasCode(error, "unreachable");
  }
}
