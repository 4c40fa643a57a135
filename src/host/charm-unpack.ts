import { lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describeError, GrigriError } from "../base/errors.ts";
import { definitionFiles } from "../charm/definition.ts";
import { withZip, type Zip } from "./charm-zip.ts";
import { decodeText } from "./text-file.ts";

/** Writes every folder, and the files and links that are `wanted`. */
export async function writeOut(
  zip: Pick<Zip, "layout" | "chunks">,
  destination: string,
  wanted = (_path: string): boolean => true,
): Promise<void> {
  const entries = [...zip.layout.entries.values()].filter(({ kind, path }) => kind === "folder" || wanted(path));
  const programs = zip.layout.programs();
  // Charms read these as UTF-8, however they were saved.
  const isCharm = zip.layout.entries.has("metadata.yaml");
  const texts = new Set(isCharm ? definitionFiles.map((name) => zip.layout.follow(name)?.path) : []);
  mkdirSync(destination, { recursive: true });
  // Whatever is in the way is removed, never opened: it may be a link that leads elsewhere.
  for (const entry of entries) {
    const path = join(destination, entry.path);
    if (entry.kind === "folder" && lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(path, { recursive: true, force: true });
    if (entry.kind === "folder") mkdirSync(path, 0o755);
    if (entry.kind !== "file") continue;
    const file = await open(path, "wx", 0o600);
    try {
      const chunks = zip.chunks(entry.path);
      if (texts.has(entry.path)) await file.writeFile(decodeText(await buffer(chunks), entry.path));
      else for await (const chunk of chunks) await file.writeFile(chunk);
      // Hooks run as root, so only the owner may write to them.
      await file.chmod((entry.mode & 0o755) | (programs.has(entry.path) ? 0o700 : 0o400));
    } finally {
      await file.close();
    }
  }
  // Links come last, so that nothing is written through one, even where names differ only in case.
  for (const entry of entries) if (entry.kind === "link") symlinkSync(entry.target, join(destination, entry.path));
}

/**
 * Writes an archive's files into a folder, replacing those of the same name and keeping the rest. An archive with an
 * unsafe path or link, or past `layoutLimits`, is refused before anything is written.
 */
export async function unpackCharm(file: string, destination: string): Promise<void> {
  try {
    await withZip(file, file, (zip) => writeOut(zip, destination));
  } catch (cause) {
    if (cause instanceof GrigriError) throw cause;
    throw new GrigriError("storage-failed", `cannot unpack ${file} into ${destination}`, {
      cause,
      detail: describeError(cause),
      hint: "check the folder's permissions and the disk's free space",
    });
  }
}
