/** Finding a peer's program, and timing any program in the same way. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";

export interface Place {
  /** The words that take a command there. */
  readonly enter?: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd: string;
}

/** The file that the variable names, or else the program on PATH. */
export function findProgram(name: string, variable?: string): string | undefined {
  const named = variable && process.env[variable];
  const candidates = named ? [resolve(named)] : `${process.env.PATH}`.split(":").map((folder) => resolve(folder, name));
  return candidates.find((path) => {
    try {
      accessSync(path, constants.X_OK);
      return statSync(path).isFile();
    } catch {
      return false;
    }
  });
}

const stopwatch = 'start=$EPOCHREALTIME; "$@" 3>&- && echo "$start $EPOCHREALTIME" >&3';

/** From the command's fork to its exit, by a shell that is already in its place. Rejects unless it succeeds. */
export async function timeCommand(
  argv: readonly string[],
  { enter = [], env, cwd }: Place,
): Promise<{ ms: number; stdout: string }> {
  const [program = "", ...args] = [...enter, "bash", "--norc", "-c", stopwatch, "stopwatch", ...argv];
  const child = spawn(program, args, { env, cwd, stdio: ["ignore", "pipe", "pipe", "pipe"], timeout: 300_000 });
  const read = (fd: 1 | 2 | 3): Promise<string> => text(child.stdio[fd] as Readable);
  const [stdout, stderr, stamps, [status]] = await Promise.all([read(1), read(2), read(3), once(child, "close")]);
  if (status !== 0) throw new Error(`${argv.join(" ")} ended with ${status}:\n${stdout}${stderr}`);
  const [start, end] = stamps.replaceAll(",", ".").split(" ");
  return { ms: (Number(end) - Number(start)) * 1000, stdout };
}
