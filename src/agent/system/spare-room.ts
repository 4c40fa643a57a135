/** Space kept for the agent's own records, so that a full disk stops no hook or command that could free it. */
import { randomBytes } from "node:crypto";
import { appendFileSync, statfsSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "../../host/files.ts";

const spareBytes = 2 ** 20;
/** Small, since whatever filled the disk may take the rest of what is freed. */
const sliceBytes = 2 ** 14;

const spareIn = (folder: string): string => join(folder, "reserve");
const sizeIn = (folder: string): number => statSync(spareIn(folder), { throwIfNoEntry: false })?.size ?? 0;

/** Never throws. */
export function keepSpareRoom(folder: string): void {
  try {
    const { bavail, bsize } = statfsSync(folder);
    const missing = spareBytes - sizeIn(folder);
    if (missing > 0 && bavail * bsize > 2 * spareBytes)
      appendFileSync(spareIn(folder), randomBytes(missing), { mode: 0o600 });
  } catch {
    // The next call tries again.
  }
}

/** Repeats the write, which must be safe to repeat, until it fits or no space is left to give. */
export function withSpareRoom(folder: string, write: () => void): void {
  for (;;) {
    try {
      write();
      return;
    } catch (error) {
      const isFull = [error, (error as Error).cause].some((each) => /^E(NOSPC|DQUOT)$/.test(errnoOf(each) ?? ""));
      const size = isFull ? sizeIn(folder) : 0;
      if (size === 0) throw error;
      truncateSync(spareIn(folder), Math.max(0, size - sliceBytes));
    }
  }
}
