/** A journal in the controller's folder, which spends the folder's reserve when the disk is full. */
import type { Shortage } from "../../base/shortage.ts";
import type { Journal } from "../../engine/journal.ts";
import { addSlice, freeBytes, giveUp, makeRoom, shortageIn, sliceBytes } from "../../host/reserve.ts";
import { isOutOfSpace } from "../../store/sqlite-journal.ts";

const refillMs = { first: 500, next: 5, idle: 2000 };
/** Every transaction and many a planner asks. */
const readingMs = 50;

/** The folders where a commit failed with the whole reserve spent. This outlasts the reload that follows. */
const exhausted = new Set<string>();

export function withReserve(open: () => Journal, folder: string): Journal {
  makeRoom(folder);
  const journal = open();
  let reading: { at: number; shortage: Shortage | undefined } = { at: Number.NEGATIVE_INFINITY, shortage: undefined };
  const shortage = (): Shortage | undefined => {
    if (performance.now() - reading.at < readingMs) return reading.shortage;
    if (exhausted.has(folder) && freeBytes(folder) >= sliceBytes) exhausted.delete(folder);
    const now = exhausted.has(folder) ? "none" : shortageIn(folder);
    reading = { at: performance.now(), shortage: now };
    return now;
  };
  const refill = (): void => {
    timer = setTimeout(refill, addSlice(folder) ? refillMs.next : refillMs.idle).unref();
  };
  let timer = setTimeout(refill, refillMs.first).unref();
  return {
    ...journal,
    shortage,
    async commit(changes, events) {
      for (let bytes = sliceBytes / 4; ; bytes *= 2) {
        try {
          return await journal.commit(changes, events);
        } catch (error) {
          // History alone is not worth the reserve.
          if (changes.length === 0 || !isOutOfSpace(error)) throw error;
          if (giveUp(folder, bytes)) continue;
          exhausted.add(folder);
          throw error;
        }
      }
    },
    close() {
      clearTimeout(timer);
      return journal.close();
    },
  };
}
