/** Packs a charm's folder. The same content gives the same bytes, on any host and at any time. */
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import yazl from "yazl";
import { GrigriError } from "../base/errors.ts";
import { type CharmFile, type ParsedCharm, parseCharm, sourceFiles } from "../charm/charm-files.ts";
import { ignoreRules } from "../charm/ignore-rules.ts";
import { Layout } from "../charm/layout.ts";
import { scriptFault } from "../charm/scripts.ts";
import { maxArchiveBytes } from "./charm-archive.ts";
import { mustBeBuilt, opsDispatch, readinessOf } from "./charm-build.ts";
import { readTextFile, tooLarge } from "./text-file.ts";

/** Local time, because a zip holds local times. */
export const fixedTime = { mtime: new Date(2000, 0, 1), forceDosTimestamp: true };

/** `moreRules` come before those of the folder's .jujuignore. */
export function scan(folder: string, moreRules = ""): Layout {
  const rulesFile = join(folder, ".jujuignore");
  const isIgnored = ignoreRules(`${moreRules}\n${existsSync(rulesFile) ? readTextFile(rulesFile) : ""}`);
  const layout = new Layout(folder);
  const visit = (prefix: string): void => {
    for (const name of readdirSync(join(folder, prefix)).sort()) {
      const path = prefix + name;
      const stat = lstatSync(join(folder, path));
      if (isIgnored(path, stat.isDirectory())) continue;
      if (stat.isSymbolicLink()) layout.add({ kind: "link", path, target: readlinkSync(join(folder, path)) });
      else if (stat.isFile()) layout.add({ kind: "file", path, size: stat.size, mode: stat.mode });
      else if (stat.isDirectory()) layout.add({ kind: "folder", path });
      else throw layout.notAFile(path);
      if (stat.isDirectory()) visit(`${path}/`);
    }
  };
  visit("");
  layout.checkLinks();
  return layout;
}

export interface FolderCharm extends ParsedCharm {
  /** The text of each definition file, read or generated. They are packed as this, since charms read them as UTF-8. */
  readonly decoded: Map<string, string>;
}

/** With no layout, it looks at nothing but the definition files. */
export function readFolder(folder: string, layout?: Layout): FolderCharm {
  const isFile = (name: string): boolean =>
    layout
      ? layout.follow(name)?.kind === "file"
      : statSync(join(folder, name), { throwIfNoEntry: false })?.isFile() === true;
  const present = sourceFiles.filter(isFile);
  if (!present.includes("metadata.yaml") && !present.includes("charmcraft.yaml")) {
    throw new GrigriError("invalid", `${folder} is not a charm: it has no metadata.yaml or charmcraft.yaml`, {
      hint: "give the folder that holds one of those files, or a .charm file",
    });
  }
  const texts = new Map<CharmFile, string>(present.map((name) => [name, readTextFile(join(folder, name))]));
  const parsed = parseCharm(texts, folder);
  return { ...parsed, decoded: new Map([...texts, ...parsed.generated]) };
}

export interface PackOptions {
  /** Packs a source tree even if it needs a build, for laying over a charm that is already built. */
  readonly unbuilt?: boolean | undefined;
  /** Only warns that it needs a build, for checking its files. The archive is then of no use. */
  readonly lenient?: boolean | undefined;
}

export async function packCharm(folder: string, options: PackOptions = {}): Promise<ParsedCharm & { archive: Buffer }> {
  // These come before the scan, which would read the whole of a mistyped folder, or trip on a developer's venv.
  const { decoded, ...parsed } = readFolder(folder);
  const readiness = options.unbuilt ? undefined : readinessOf(folder, parsed.hasBuildSteps);
  if (readiness?.kind === "unbuilt") {
    const error = mustBeBuilt(folder, readiness.reason);
    if (!options.lenient) throw error;
    return { ...parsed, warnings: [...parsed.warnings, `${error.message}; ${error.hint}`], archive: Buffer.alloc(0) };
  }
  if (readiness?.kind === "lacks-dispatch") decoded.set("dispatch", opsDispatch);
  const warnings = [...parsed.warnings, ...(readiness?.kind === "doubtful" ? [`${folder}: ${readiness.reason}`] : [])];

  const layout = scan(folder);
  for (const path of decoded.keys())
    if (!layout.entries.has(path)) layout.add({ kind: "file", path, size: 0, mode: 0o644 });
  const programs = layout.programs();
  const zip = new yazl.ZipFile();
  let bytes = 0;
  // Nothing is compressed: zlib's output differs between versions and processors.
  const store = (path: string, content: Buffer, mode: number): void =>
    zip.addBuffer(content, path, { ...fixedTime, mode, compress: false });
  for (const entry of layout.entries.values()) {
    const { path } = entry;
    // Each entry has two headers, both of which hold its path.
    bytes += 128 + 2 * Buffer.byteLength(path) + (entry.kind === "file" ? entry.size : 0);
    if (bytes > maxArchiveBytes) throw tooLarge(folder, maxArchiveBytes, "list what it does not need in .jujuignore");
    if (entry.kind === "folder") zip.addEmptyDirectory(path, { ...fixedTime, mode: 0o40755 });
    if (entry.kind === "link") store(path, Buffer.from(entry.target), 0o120777);
    if (entry.kind !== "file") continue;
    const text = decoded.get(path);
    const content = text === undefined ? readFileSync(join(folder, path)) : Buffer.from(text);
    store(path, content, entry.mode & 0o100 || programs.has(path) ? 0o100755 : 0o100644);
    const fault = programs.has(path) && scriptFault(content);
    if (fault) warnings.push(`${join(folder, path)} ${fault}`);
  }
  zip.end();
  return { ...parsed, warnings, archive: await buffer(zip.outputStream) };
}
