/** The daemon's own diary: starts, stops and failures. What happens in models goes to the log book. */
import { appendFileSync, copyFileSync, statSync, truncateSync } from "node:fs";
import { describeError, GrigriError } from "../../base/errors.ts";

export const outputBytes = 2 ** 20;

export type Note = (text: string, error?: unknown) => void;

/** Keeps the file, and one predecessor, to about `outputBytes` each. Never throws. */
export function openOutput(path: string): Note {
  return (text, error) => {
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > outputBytes) {
        // Not a rename: our stderr, where Node reports a crash, is this very file opened for appending.
        copyFileSync(path, `${path}.1`);
        truncateSync(path);
      }
      const cause = error === undefined ? "" : `: ${explain(error)}`;
      appendFileSync(path, `${new Date().toISOString()} ${text}${cause}\n`, { mode: 0o600 });
    } catch {
      // A full disk must not stop the controller: it is needed to free some space.
    }
  };
}

function explain(error: unknown): string {
  const isBug = error instanceof Error && !(error instanceof GrigriError);
  return (isBug && error.stack) || describeError(error);
}
