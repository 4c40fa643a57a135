/** A journal in the controller's folder, which spends the folder's reserve when the disk is full. */
import type { Shortage } from "../../base/shortage.ts";
import type { Journal } from "../../engine/journal.ts";
import { addSlice, freeBytes, giveUpSlice, makeRoom, shortageIn, sliceBytes } from "../../host/reserve.ts";
import type { Change } from "../../model/world.ts";
import { isOutOfSpace } from "../../store/sqlite-journal.ts";

const refillMs = { first: 500, next: 5, idle: 2000 };
/** Every transaction and many a planner asks. */
const readingMs = 50;

/** The folders where a commit failed with the whole reserve spent. This outlasts the reload that follows. */
const exhausted = new Set<string>();

/** After these, a local cloud or a client may write files of its own on the same disk. */
const precedesFiles = ({ table }: Change): boolean => ["models", "attempts", "volumes"].includes(table);

export function withReserve(journal: Journal, folder: string): Journal {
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
      for (let slices = 1; ; slices *= 2) {
        try {
          await journal.commit(changes, events);
          if (shortage() && changes.some(precedesFiles)) makeRoom(folder);
          return;
        } catch (error) {
          // History alone is not worth the reserve.
          if (changes.length === 0 || !isOutOfSpace(error)) throw error;
          if (Array.from({ length: slices }, () => giveUpSlice(folder)).includes(true)) continue;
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
