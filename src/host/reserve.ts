/**
 * A file in a controller's folder that only takes up space, to be given up when the disk fills. It goes a slice at a
 * time, since whatever filled the disk may take all that is freed. Its length is its only state.
 */
import {
  closeSync,
  constants,
  existsSync,
  ftruncateSync,
  openSync,
  readdirSync,
  statfsSync,
  statSync,
  truncateSync,
  writeSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Shortage } from "../base/shortage.ts";

export const sliceBytes = 2 ** 20;
export const reserveSlices = { least: 16, most: 512 } as const;
/** Additions stop this far from the end, so that a commit seldom meets it. */
const marginBytes = 8 * sliceBytes;
/** What another file gets at a time, and what it must leave to the database. */
const [fileBytes, databaseBytes] = [2 ** 14, 4 * sliceBytes];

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

/** Says whether there was anything to give, above the `kept` bytes. */
export function giveUp(folder: string, bytes: number, kept = 0): boolean {
  try {
    const size = sizeOf(reserveIn(folder));
    if (size > kept) truncateSync(reserveIn(folder), Math.max(kept, size - bytes));
    return size > kept;
  } catch {
    return false;
  }
}

/**
 * For the small files that a start or a teardown writes in `folder`. A write that finds the disk full is repeated at
 * once, with space from the controller whose folder that is in, or else from one that a client keeps there.
 */
export function spendingReserve<T>(folder: string, write: () => T): T {
  for (;;) {
    try {
      return write();
    } catch (error) {
      const isFull = ["ENOSPC", "EDQUOT"].includes(Object(error).code);
      if (!isFull || !reservesNear(folder).some((each) => giveUp(each, fileBytes, databaseBytes))) throw error;
    }
  }
}

function reservesNear(folder: string): string[] {
  const local = join(folder, "local");
  const near = existsSync(local) ? readdirSync(local).map((name) => join(local, name)) : [];
  for (let path = resolve(folder); path !== dirname(path); path = dirname(path)) near.push(path);
  return near.filter((each) => ["manifest.json", "model.db"].every((name) => existsSync(join(each, name))));
}

/** For SQLite's own files, before a database is opened. */
export function makeRoom(folder: string): void {
  if (freeBytes(folder) < sliceBytes / 4) giveUp(folder, sliceBytes / 2);
}

/** Adds a slice if one is missing and the disk can spare it, and says whether it did. */
export function addSlice(folder: string): boolean {
  let handle: number | undefined;
  try {
    const size = sizeOf(reserveIn(folder));
    if (size >= wantedBytes(folder) || shortageIn(folder)) return false;
    handle = openSync(reserveIn(folder), constants.O_WRONLY | constants.O_CREAT, 0o600);
    if (writeSync(handle, noise(), 0, sliceBytes, size) === sliceBytes) return true;
    // A quota can end before the disk does.
    ftruncateSync(handle, size);
    return false;
  } catch {
    return false;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

/** Zeros would take no space on a file system that compresses. */
function noise(): Uint8Array {
  const [bytes, mostAtOnce] = [new Uint8Array(sliceBytes), 2 ** 16];
  for (let at = 0; at < sliceBytes; at += mostAtOnce) crypto.getRandomValues(bytes.subarray(at, at + mostAtOnce));
  return bytes;
}
