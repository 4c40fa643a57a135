/** Makes the patch that turns a deployed archive into what a charm's folder holds now. */
import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import yazl from "yazl";
import type { Entry, Layout } from "../charm/layout.ts";
import { deletedPaths, isSourceTree, type ListedEntry } from "../charm/refresh-rules.ts";
import { scriptFault } from "../charm/scripts.ts";
import { maxArchiveBytes } from "./charm-archive.ts";
import { fixedTime, readFolder, scan } from "./charm-folder.ts";
import { crc32 } from "./charm-zip.ts";
import { type PatchNote, patchNoteName } from "./refresh-layers.ts";
import { tooLarge } from "./text-file.ts";

/** What editors and checkers write beside the sources, as lines of a .jujuignore. */
const litter = "*.sw[a-p] *.swx *~ .#* \\#*# 4913 .*_cache/ .coverage .idea/ .vscode/".split(" ").join("\n");

/** A file that was written this lately may be written again without its time changing. */
const racyMs = 2000;

export interface Deployed {
  readonly sha256: string;
  readonly entries: readonly ListedEntry[];
}

export interface Patch {
  readonly archive: Buffer;
  readonly sha256: string;
  /** For each path that differs from the deployed archive, a text that changes when it does. */
  readonly differences: ReadonlyMap<string, string>;
  readonly warnings: readonly string[];
}

export class Patcher {
  readonly #folder: string;
  readonly #seen = new Set<string>();
  readonly #checksums = new Map<string, { stamp: string; checksum: number }>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A source tree's venv is its author's, and not the one that was built for the machine. */
  scan(): Layout {
    const isSource = isSourceTree({ has: (path) => existsSync(join(this.#folder, path)) });
    return scan(this.#folder, `${litter}\n/${patchNoteName}\n${isSource ? "/venv" : ""}`);
  }

  async patch(layout: Layout, deployed: Deployed): Promise<Patch> {
    const { decoded, generated, warnings } = readFolder(this.#folder, layout);
    // The build wrote the real one.
    if (generated.has("manifest.yaml")) decoded.delete("manifest.yaml");
    const before = new Map(deployed.entries.map((entry) => [entry.path, entry]));
    const programs = layout.programs();
    const isSource = isSourceTree(layout.entries);
    const zip = new yazl.ZipFile();
    const differences = new Map<string, string>();
    let bytes = 0;
    const store = (path: string, content: Buffer, mode: number): void => {
      zip.addBuffer(content, path, { ...fixedTime, mode, compress: false });
      const checksum = crc32(content, 0);
      const old = before.get(path);
      if (!decoded.has(path) || old?.checksum !== checksum) differences.set(path, `${mode} ${checksum}`);
    };

    for (const [path, text] of decoded) store(path, Buffer.from(text), 0o100644);
    for (const entry of layout.entries.values()) {
      const { path } = entry;
      const old = before.get(path);
      if (decoded.has(path)) continue;
      if (entry.kind === "folder" && old?.kind !== "folder")
        zip.addEmptyDirectory(path, { ...fixedTime, mode: 0o40755 });
      if (entry.kind === "link" && (old?.kind !== "link" || old.target !== entry.target))
        store(path, Buffer.from(entry.target), 0o120777);
      if (entry.kind !== "file") continue;
      // A build gives src/charm.py its run bit.
      const runs = isProgram(entry) || programs.has(path) || (isSource && isProgram(old));
      const isAlike = old?.kind === "file" && old.size === entry.size && isProgram(old) === runs;
      if (isAlike && old.checksum === this.#checksum(path)) continue;
      bytes += entry.size;
      if (bytes > maxArchiveBytes)
        throw tooLarge(this.#folder, maxArchiveBytes, "list what it does not need in .jujuignore");
      const content = readFileSync(join(this.#folder, path));
      store(path, content, runs ? 0o100755 : 0o100644);
      const fault = runs && scriptFault(content);
      if (fault && programs.has(path)) warnings.push(`${join(this.#folder, path)} ${fault}`);
    }

    const has = (path: string): boolean => layout.entries.has(path) || decoded.has(path);
    const removed = deletedPaths([...before.keys()], { has }, this.#seen);
    for (const path of layout.entries.keys()) if (before.has(path)) this.#seen.add(path);
    for (const path of removed) differences.set(path, "removed");
    const note: PatchNote = { version: 1, beneath: deployed.sha256, removed };
    zip.addBuffer(Buffer.from(JSON.stringify(note)), patchNoteName, { ...fixedTime, compress: false });
    zip.end();
    const archive = await buffer(zip.outputStream);
    return { archive, sha256: createHash("sha256").update(archive).digest("hex"), differences, warnings };
  }

  #checksum(path: string): number {
    const file = join(this.#folder, path);
    const { ino, ctimeMs, size } = lstatSync(file);
    const stamp = `${ino} ${ctimeMs} ${size}`;
    const known = this.#checksums.get(path);
    if (known?.stamp === stamp) return known.checksum;
    const checksum = crc32(readFileSync(file), 0);
    if (Date.now() - ctimeMs > racyMs) this.#checksums.set(path, { stamp, checksum });
    return checksum;
  }
}

function isProgram(entry: Entry | undefined): boolean {
  return entry?.kind === "file" && (entry.mode & 0o100) !== 0;
}
