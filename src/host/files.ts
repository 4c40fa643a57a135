import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describeError, GrigriError } from "../base/errors.ts";
import { spendingReserve } from "./reserve.ts";

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function flush(path: string): void {
  const handle = openSync(path, "r");
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}

/** After a crash or a power cut at any point, the file holds the old content or the new. Private by default. */
export function writeDurably(path: string, content: string | Uint8Array, mode = 0o600): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    spendingReserve(dirname(path), () => {
      writeFileSync(draft, content, { mode });
      flush(draft);
      renameSync(draft, path);
    });
    flush(dirname(path));
  } catch (cause) {
    rmSync(draft, { force: true });
    throw new GrigriError("storage-failed", `cannot write ${path}`, {
      cause,
      detail: describeError(cause),
      hint: "check the folder's permissions and the disk's free space",
    });
  }
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw new GrigriError("storage-failed", `cannot read ${path}`, { cause: error, detail: describeError(error) });
  }
}

/** Reads a JSON file of ours, and refuses one that a newer release wrote. */
export function readVersioned<T extends { readonly version: number }>(
  path: string,
  newest: T["version"],
): T | undefined {
  const text = readIfPresent(path);
  if (text === undefined) return undefined;
  let value: T | null = null;
  try {
    value = JSON.parse(text);
  } catch {
    // Reported below. The parser's message can quote the file, which may hold a secret.
  }
  if (typeof value?.version !== "number") throw new GrigriError("storage-failed", `cannot read ${path}: it is damaged`);
  if (value.version > newest) {
    throw new GrigriError("newer-format", `cannot read ${path}: it has format ${value.version}, newer than ${newest}`, {
      hint: "a newer grigri wrote it; upgrade this one",
    });
  }
  return value;
}

/** For names made from the time, which two commands in one second share. */
export function unusedPath(stem: string, extension: string): string {
  let path = stem + extension;
  for (let number = 2; existsSync(path); number++) path = `${stem}-${number}${extension}`;
  return path;
}
