/** An ordinary user is root in a user namespace, whose other users are that user's subordinate ids. */
import type { ProcessId } from "../../host/processes.ts";

export type Command = readonly [string, ...string[]];

export const isRootless = (): boolean => process.getuid?.() !== 0;

/**
 * For an ordinary user, runs the command in the user namespace of `member`, or in a new one. All of them map ids
 * alike, so any will do for files. A network can be changed only from the one that made it.
 */
export function asRoot(command: Command, member?: ProcessId): Command {
  if (!isRootless()) return command;
  return member
    ? ["nsenter", "--user", "--preserve-credentials", `--target=${member.pid}`, ...command]
    : ["unshare", "--map-root-user", "--map-auto", ...command];
}
