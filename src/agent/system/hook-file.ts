/** Finds the file to run for a hook, and what is wrong with it. */
import { chmodSync, closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { opsEntry, scriptFault, scriptStartBytes } from "../../charm/scripts.ts";

/** The path within the charm, made executable; undefined if the charm ignores this hook. */
export function findHookFile(charm: string, hook: string, folder = "hooks"): string | undefined {
  return ["dispatch", `${folder}/${hook}`].find((file) => {
    const path = join(charm, file);
    if (!existsSync(path)) return false;
    const { mode } = statSync(path);
    // Zip tools and Windows checkouts lose the bit.
    if ((mode & 0o100) === 0) chmodSync(path, mode | 0o100);
    return true;
  });
}

/** Explains the failures for which the system's own message is a misleading "not found". */
export function diagnose(charm: string, file: string, searchPath: string): string | undefined {
  return faultOf(charm, file, searchPath) ?? (file === "dispatch" ? entryFault(charm) : undefined);
}

function entryFault(charm: string): string | undefined {
  const fault = scriptFault(readStart(join(charm, opsEntry)));
  return fault && `${opsEntry} ${fault}`;
}

function faultOf(charm: string, file: string, searchPath: string): string | undefined {
  const start = readStart(join(charm, file));
  const fault = scriptFault(start);
  if (fault) return `${file} ${fault}`;
  const [firstLine = ""] = start.toString().split("\n");
  const [, program, argument] = /^#!\s*(\S+)(?:\s+([^-\s]\S*))?/.exec(firstLine) ?? [];
  if (program === undefined) return undefined;
  const missing = (interpreter: string): string => `${file} needs ${interpreter}, which is not on this machine`;
  if (!existsSync(resolve(charm, program))) return missing(program);
  return basename(program) === "env" && argument && !findProgram(argument, searchPath) ? missing(argument) : undefined;
}

export function findProgram(name: string, searchPath: string): string | undefined {
  const candidates = searchPath.split(":").map((folder) => resolve(folder, name));
  return candidates.find((path) => existsSync(path));
}

function readStart(path: string): Buffer {
  let handle: number | undefined;
  try {
    handle = openSync(path, "r");
    const start = Buffer.alloc(scriptStartBytes);
    return start.subarray(0, readSync(handle, start));
  } catch {
    // The hook may have removed itself, and its exit status is still worth reporting.
    return Buffer.alloc(0);
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}
