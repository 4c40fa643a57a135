import { execFile } from "node:child_process";
import { readdirSync, rmdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";
import { errnoOf } from "../../host/files.ts";
import { runProgram } from "./host.ts";
import { asRoot } from "./user-namespace.ts";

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

export const isDenied = (error: unknown): boolean => ["EACCES", "EPERM"].includes(errnoOf(error) ?? "");

/** Follows no links. */
export async function removeTree(path: string): Promise<void> {
  const options = { recursive: true, force: true };
  try {
    await rm(path, options);
  } catch (error) {
    if (!isDenied(error)) throw error;
    // A machine's other users own files, and some tools leave read-only folders. The last try reports failure.
    await runProgram(`delete ${path}`, asRoot(["rm", "-rf", "--one-file-system", path]))
      .catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", path]))
      .catch(() => undefined);
    await rm(path, options);
  }
}
