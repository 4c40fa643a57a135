import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Layout } from "./layout.ts";

export const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/snap/bin";

/** A machine that is only a folder also needs the user's own programs, such as Homebrew's Python. */
export function searchPath(layout: Layout): string {
  return layout.isWholeMachine || !process.env.PATH ? systemPath : `${systemPath}:${process.env.PATH}`;
}

/** Runs one of the system's own programs, and resolves to its output. */
export async function command(program: string, ...args: string[]): Promise<string> {
  const env = { PATH: `${systemPath}:${process.env.PATH ?? ""}` };
  return (await promisify(execFile)(program, args, { env, maxBuffer: 64 * 2 ** 20 })).stdout;
}
