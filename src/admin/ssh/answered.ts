/**
 * The probes that have just succeeded, as empty files. Since OpenSSH 9.8, sshd shuts out a client that keeps leaving
 * without a login more than once a second, as a script's commands would if each probed.
 */
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clientFolder } from "../../client/state.ts";

const keptMs = 10_000;

const folder = (): string => join(clientFolder(), "cache", "ssh-1");
const pathOf = (probe: unknown): string =>
  join(folder(), createHash("sha256").update(JSON.stringify(probe)).digest("hex"));

function isFresh(path: string): boolean {
  try {
    return Math.abs(Date.now() - statSync(path).mtimeMs) < keptMs;
  } catch {
    return false;
  }
}

/** `probe` is all that its outcome depends on. */
export const hasAnswered = (probe: unknown): boolean => isFresh(pathOf(probe));

export function noteAnswer(probe: unknown): void {
  try {
    mkdirSync(folder(), { recursive: true, mode: 0o700 });
    const paths = readdirSync(folder()).map((name) => join(folder(), name));
    for (const path of paths) if (!isFresh(path)) rmSync(path, { force: true });
    writeFileSync(pathOf(probe), "");
  } catch {
    // The next command probes again.
  }
}
