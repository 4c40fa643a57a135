/** Packs a charm's folder. The same content gives the same bytes, on any host and at any time. */
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import yazl from "yazl";
import { GrigriError } from "../base/errors.ts";
import { type CharmFile, type ParsedCharm, parseCharm, sourceFiles } from "../charm/charm-files.ts";
import { ignoreRules } from "../charm/ignore-rules.ts";
import { Layout } from "../charm/layout.ts";
import { maxArchiveBytes } from "./charm-archive.ts";
import { readTextFile, tooLarge } from "./text-file.ts";

/** Local time, because a zip holds local times. */
const fixedTime = { mtime: new Date(2000, 0, 1), forceDosTimestamp: true };

function scan(folder: string): Layout {
  const rulesFile = join(folder, ".jujuignore");
  const isIgnored = ignoreRules(existsSync(rulesFile) ? readTextFile(rulesFile) : "");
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

/** Returns a warning if the charm has nothing to run, and throws if that is because it has not been built. */
function checkRunnable(folder: string, layout: Layout): string[] {
  if (layout.follow("dispatch") || layout.follow("hooks")) return [];
  if (["charmcraft.yaml", "layer.yaml", "src/charm.py"].some((path) => layout.entries.has(path))) {
    throw new GrigriError("invalid", `charm ${folder} must be built first: it has no dispatch file or hooks folder`, {
      hint: 'run "charmcraft pack" in that folder, and deploy the .charm file that it makes',
    });
  }
  return [`${folder}: the charm has no dispatch file or hooks folder, so its units will do nothing`];
}

export interface PackOptions {
  /** Packs a source tree even if it needs a build, for laying over a charm that is already built. */
  readonly unbuilt?: boolean | undefined;
}

export async function packCharm(folder: string, options: PackOptions = {}): Promise<ParsedCharm & { archive: Buffer }> {
  // Checked before the scan, which would otherwise read the whole of a mistyped folder.
  if (!["metadata.yaml", "charmcraft.yaml"].some((name) => existsSync(join(folder, name)))) {
    throw new GrigriError("invalid", `${folder} is not a charm: it has no metadata.yaml or charmcraft.yaml`, {
      hint: "give the folder that holds one of those files, or a .charm file",
    });
  }
  const layout = scan(folder);
  const present = sourceFiles.filter((name) => layout.follow(name)?.kind === "file");
  const texts = new Map<CharmFile, string>(present.map((name) => [name, readTextFile(join(folder, name))]));
  const parsed = parseCharm(texts, folder);
  const warnings = [...parsed.warnings, ...(options.unbuilt ? [] : checkRunnable(folder, layout))];

  // Definition files go in as decoded, because a charm's own libraries read them as UTF-8.
  const decoded = new Map<string, string>([...texts, ...parsed.generated]);
  for (const path of parsed.generated.keys()) layout.add({ kind: "file", path, size: 0, mode: 0o644 });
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
    if (programs.has(path) && /^(\uFEFF#!|#!.*\r)/.test(content.toString("utf8", 0, 256))) {
      warnings.push(`${join(folder, path)}:1: Linux cannot run this script; save it with LF line ends and no BOM`);
    }
  }
  zip.end();
  return { ...parsed, warnings, archive: await buffer(zip.outputStream) };
}
