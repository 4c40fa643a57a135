import { execFile } from "node:child_process";
import { readdirSync, rmdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";
import { errnoOf } from "../../host/files.ts";

/** None if the folder is absent. Any other failure is thrown: it proves nothing. */
export function subfolders(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return [];
    throw error;
  }
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!["ENOENT", "ENOTEMPTY", "EEXIST"].includes(errnoOf(error) ?? "")) throw error;
  }
}

/** Follows no links. */
export async function removeTree(path: string): Promise<void> {
  const options = { recursive: true, force: true };
  try {
    await rm(path, options);
  } catch (error) {
    if (errnoOf(error) !== "EACCES") throw error;
    // Some tools leave read-only folders, which an ordinary user must open up first. The second try reports failure.
    await promisify(execFile)("chmod", ["-R", "u+rwX", path]).catch(() => undefined);
    await rm(path, options);
  }
}
