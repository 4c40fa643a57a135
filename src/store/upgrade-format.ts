/** Learns a database's format without SQLite, which would fold its write-ahead log into it even if only asked to read. */
import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { GrigriError } from "../base/errors.ts";

const magic = "SQLite format 3\0";
/** Of `user_version`, in the first page. */
const formatOffset = 60;
const logHeaderBytes = 32;
const frameHeaderBytes = 24;

/** Call before opening it: closing a file drops every lock that this process has on it. */
export function refuseNewer(path: string, newest: number): void {
  const format = reading(`${path}-wal`, formatInLog) ?? reading(path, (read) => formatInPage(read(0, 64))) ?? 0;
  if (format <= newest) return;
  throw new GrigriError("newer-format", `cannot open ${path}: it has format ${format}, newer than ${newest}`, {
    hint: "a newer grigri wrote it, and it has been left untouched; upgrade this one",
  });
}

/** Undefined past the end of the file. */
type Read = (offset: number, length: number) => Buffer | undefined;

function reading(path: string, work: (read: Read) => number | undefined): number | undefined {
  if (!existsSync(path)) return undefined;
  const handle = openSync(path, "r");
  try {
    return work((offset, length) => {
      const bytes = Buffer.alloc(length);
      return readSync(handle, bytes, 0, length, offset) === length ? bytes : undefined;
    });
  } finally {
    closeSync(handle);
  }
}

function formatInPage(page: Buffer | undefined): number | undefined {
  return page?.toString("latin1", 0, magic.length) === magic ? page.readInt32BE(formatOffset) : undefined;
}

/** After a crash, the last committed copy of the first page may be only here. */
function formatInLog(read: Read): number | undefined {
  const header = read(0, logHeaderBytes);
  if (!header) return undefined;
  const salt = header.subarray(16, 24);
  let written: number | undefined;
  let committed: number | undefined;
  for (let offset = logHeaderBytes; ; offset += frameHeaderBytes + header.readUInt32BE(8)) {
    const frame = read(offset, frameHeaderBytes + 64);
    // A frame with another salt is left over from before the log started again.
    if (!frame?.subarray(8, 16).equals(salt)) return committed;
    if (frame.readUInt32BE(0) === 1) written = formatInPage(frame.subarray(frameHeaderBytes));
    if (frame.readUInt32BE(4) !== 0) committed = written;
  }
}
