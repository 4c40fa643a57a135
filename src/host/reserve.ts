/**
 * A file in a controller's folder that only takes up space, to be given up when the disk fills. It goes a slice at a
 * time, since whatever filled the disk may take all that is freed. Its length is its only state.
 */
import { randomBytes } from "node:crypto";
import { closeSync, constants, ftruncateSync, openSync, statfsSync, statSync, truncateSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { Shortage } from "../base/shortage.ts";

export const sliceBytes = 2 ** 20;
export const reserveSlices = { least: 16, most: 512 } as const;
/** Additions stop this far from the end, so that a commit seldom meets it. */
const marginBytes = 8 * sliceBytes;

const reserveIn = (folder: string): string => join(folder, "reserve");
const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** A file system that does not tell has no limit, as far as anyone knows. */
export function freeBytes(folder: string): number {
  try {
    const { bavail, blocks, bsize } = statfsSync(folder);
    return blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}

/** A removal can rewrite all of the database, and its log needs as much again. */
function wantedBytes(folder: string): number {
  const slices = reserveSlices.least + Math.floor(sizeOf(join(folder, "model.db")) / sliceBytes);
  return Math.min(slices, reserveSlices.most) * sliceBytes;
}

export function shortageIn(folder: string): Shortage | undefined {
  const [room, wanted] = [freeBytes(folder) + sizeOf(reserveIn(folder)), wantedBytes(folder)];
  return room < wanted / 2 ? "scarce" : room < wanted + marginBytes ? "low" : undefined;
}

/** Says whether there was a slice to give, above the `kept` bytes. */
export function giveUpSlice(folder: string, kept = 0): boolean {
  try {
    const size = sizeOf(reserveIn(folder));
    if (size > kept) truncateSync(reserveIn(folder), Math.max(kept, size - sliceBytes));
    return size > kept;
  } catch {
    return false;
  }
}

/** For the small files that a start or a teardown writes. The last slices are left to the database. */
export function makeRoom(folder: string): void {
  if (sizeOf(reserveIn(folder)) > 0 && freeBytes(folder) < sliceBytes / 2) giveUpSlice(folder, 4 * sliceBytes);
}

/** Adds a slice if one is missing and the disk can spare it, and says whether it did. */
export function addSlice(folder: string): boolean {
  let handle: number | undefined;
  try {
    const size = sizeOf(reserveIn(folder));
    if (size >= wantedBytes(folder) || shortageIn(folder)) return false;
    handle = openSync(reserveIn(folder), constants.O_WRONLY | constants.O_CREAT, 0o600);
    // Zeros would take no space on a file system that compresses.
    if (writeSync(handle, randomBytes(sliceBytes), 0, sliceBytes, size) === sliceBytes) return true;
    // A quota can end before the disk does.
    ftruncateSync(handle, size);
    return false;
  } catch {
    return false;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}
