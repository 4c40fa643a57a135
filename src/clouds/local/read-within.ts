/** Reads a machine's file from outside it. The machine chooses its links, so the host's kernel must never follow one. */
import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { GrigriError } from "../../base/errors.ts";
import { mostFileBytes } from "../files.ts";

const mostLinks = 40;
/** Without O_NONBLOCK, opening a pipe would wait for its writer. */
const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Resolves `path`, links and all, as if `root` were "/". Undefined if there is no such file. */
export function readWithin(root: string, path: string): string | undefined {
  const notFile = (): GrigriError => new GrigriError("invalid", `cannot read ${path}: it is not a file`);
  const ahead = path.split("/");
  // Each folder is held open, and on Linux is named by its handle, so that swapping it for a link changes nothing.
  const folders = [{ handle: openSync(root, flags), path: root }];
  const leave = (keep: number): void => {
    for (const { handle } of folders.splice(Math.max(1, keep))) closeSync(handle);
  };
  try {
    for (let links = 0, name = ahead.shift(); name !== undefined; name = ahead.shift()) {
      if (name === "..") leave(folders.length - 1);
      const parent = folders.at(-1);
      if (!parent || ["", ".", ".."].includes(name)) continue;
      const entry = join(process.platform === "linux" ? `/proc/self/fd/${parent.handle}` : parent.path, name);
      const stats = lstatSync(entry, { throwIfNoEntry: false });
      // A character device is how an overlay records a deletion.
      if (!stats || stats.isCharacterDevice()) return undefined;
      if (stats.isSymbolicLink()) {
        if (++links > mostLinks) throw notFile();
        const target = readlinkSync(entry);
        if (target.startsWith("/")) leave(1);
        ahead.unshift(...target.split("/"));
      } else if (stats.isDirectory()) {
        folders.push({ handle: openSync(entry, flags | constants.O_DIRECTORY), path: join(parent.path, name) });
      } else if (ahead.length > 0) return undefined;
      else if (stats.isFile()) return readPlainFile(entry, path);
    }
    throw notFile();
  } finally {
    for (const { handle } of folders) closeSync(handle);
  }
}

function readPlainFile(entry: string, path: string): string {
  const handle = openSync(entry, flags);
  try {
    const stats = fstatSync(handle);
    if (stats.isFile() && stats.size <= mostFileBytes) return readFileSync(handle, "utf8");
    throw new GrigriError("too-large", `cannot read ${path}: it is not a file of at most ${mostFileBytes} bytes`);
  } finally {
    closeSync(handle);
  }
}
