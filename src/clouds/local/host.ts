/** Facts about the host, which every local machine shares. */
import { execFile } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { availableParallelism, freemem, totalmem } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { describeError, GrigriError } from "../../base/errors.ts";
import type { Capacity } from "../../base/instances.ts";
import type { Strings } from "../../base/records.ts";
import type { Command } from "./user-namespace.ts";

/** Programs that run as root are looked for only here, never on the user's PATH. */
export const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
/** Only ends a hang: deleting or unpacking a whole system takes a while on a slow disk. */
const patienceMs = 600_000;

export function hasProgram(name: string, path = systemPath): boolean {
  return path.split(":").some((folder) => {
    try {
      accessSync(join(folder, name), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** Resolves to its output. `action` completes "cannot ...". */
export async function runProgram(action: string, [program, ...args]: Command): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd: "/", env: { PATH: systemPath }, timeout: patienceMs }))
      .stdout;
  } catch (cause) {
    const detail = `${Object(cause).stderr ?? ""}`.trim().slice(-1000) || describeError(cause);
    throw new GrigriError("cloud-failed", `cannot ${action}`, { cause, detail });
  }
}

/** The words that run a program with only these variables, and those that describe the user's terminal. */
export function freshEnvironment(variables: Strings): string[] {
  const { TERM = "dumb", LANG = "C.UTF-8" } = process.env;
  return ["env", "-i", ...Object.entries({ TERM, LANG, ...variables }).map(([name, value]) => `${name}=${value}`)];
}

/** By Juju's names. */
export function hostArchitecture(): string {
  const names: Partial<Record<string, string>> = { x64: "amd64", ppc64: "ppc64el", arm: "armhf", ia32: "i386" };
  return names[process.arch] ?? process.arch;
}

export function hostCapacity(): Capacity {
  const mebibytes = (bytes: number): number => Math.floor(bytes / 2 ** 20);
  return { cores: availableParallelism(), memory: mebibytes(totalmem()), freeMemory: mebibytes(freemem()) };
}
