/** Each unit's folder, with its own copy of its charm, which is upgraded in place. */
import { existsSync, lstatSync, readdirSync, renameSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { describeError, GrigriError } from "../../base/errors.ts";
import { unitTag } from "../../base/names.ts";
import { foldersAbove } from "../../charm/refresh-rules.ts";
import { readVersioned, writeDurably } from "../../host/files.ts";
import type { Layers } from "../../host/refresh-layers.ts";
import { type Download, ensureFile, inTurn } from "./archives.ts";
import { command } from "./commands.ts";
import type { Layout } from "./layout.ts";

/** Says which charm a unit's folder holds. */
interface UnitNote extends Pick<Layers, "whole" | "patched"> {
  readonly version: 1;
  /** Empty, like `whole`, while the folder is between two charms. */
  readonly charm: string;
  /** All that we may have put there, a folder with a slash after it. Everything else is the charm's own doing. */
  readonly paths: readonly string[];
}

const noteName = "unit.json";

export async function prepareUnit(
  layout: Layout,
  { unit, charm }: Readonly<{ unit: string; charm: string }>,
  download: Download,
): Promise<void> {
  if (!existsSync(layout.unitTools(unit))) {
    rmSync(layout.unitTools(unit), { force: true });
    symlinkSync(basename(layout.machineTools), layout.unitTools(unit));
  }
  const fetch = async (sha256: string): Promise<string> => {
    await ensureFile("charm", join(layout.archives, sha256), sha256, download);
    return join(layout.archives, sha256);
  };
  await inTurn(layout.archives, async () => {
    const isFirst = !existsSync(layout.charm(unit));
    const note = noteIn(layout.unit(unit));
    if (note?.charm === charm) return;
    const { withLayers } = await import("../../host/refresh-layers.ts");
    try {
      await withLayers(charm, fetch, (layers) =>
        isFirst ? placeCharm(layout.unit(unit), charm, layers) : replaceCharm(layout.unit(unit), note, charm, layers),
      );
    } catch (cause) {
      if (cause instanceof GrigriError) throw cause;
      throw new GrigriError("storage-failed", `cannot unpack the charm into ${layout.charm(unit)}`, {
        cause,
        detail: describeError(cause),
        hint: "check the folder's permissions and the disk's free space",
      });
    }
    if (!isFirst) await dropUnusedArchives(layout);
  });
}

function pathsOf({ layout }: Layers): string[] {
  return [...layout.entries.values()].map(({ kind, path }) => (kind === "folder" ? `${path}/` : path));
}

/** A note counts only beside a charm's folder, and that gets its name last, so one flush covers both. */
async function placeCharm(unit: string, charm: string, layers: Layers): Promise<void> {
  const { writeOut } = await import("../../host/charm-unpack.ts");
  const [folder, draft] = [join(unit, "charm"), join(unit, "charm.part")];
  if (existsSync(draft)) await removeTree(draft);
  await writeOut(layers, draft);
  const note: UnitNote = { version: 1, charm, whole: layers.whole, patched: layers.patched, paths: pathsOf(layers) };
  writeFileSync(join(unit, noteName), JSON.stringify(note));
  await flushFileSystems(unit);
  renameSync(draft, folder);
}

/** No hook runs until the last note is written, and after a crash before that, any charm can take it from there. */
async function replaceCharm(unit: string, old: UnitNote | undefined, charm: string, layers: Layers): Promise<void> {
  const { writeOut } = await import("../../host/charm-unpack.ts");
  const { whole, patched, layout } = layers;
  const folder = join(unit, "charm");
  const write = (note: Omit<UnitNote, "version">): void =>
    writeDurably(join(unit, noteName), JSON.stringify({ version: 1, ...note }), 0o644);
  const paths = new Set(pathsOf(layers));
  const stale = old?.paths.filter((path) => !paths.has(path)) ?? [];
  const touched = old?.whole === whole ? new Set([...old.patched, ...patched]) : undefined;

  write({ charm: "", whole: "", patched: [], paths: [...stale, ...paths] });
  // Python trusts its cache of a file that has kept its size and is rewritten within the second.
  const scripts = (old ? [...stale, ...(touched ?? paths)] : []).filter((path) => path.endsWith(".py"));
  for (const cache of new Set(scripts.map((path) => join(dirname(path), "__pycache__"))))
    if (!layout.entries.has(cache) && isReachable(folder, cache)) await removeTree(join(folder, cache));
  for (const path of stale.sort().reverse()) removeStale(folder, path);
  await writeOut(layers, folder, (path) => touched?.has(path) ?? true);
  // Noted before they are flushed, a power cut could leave empty files that look complete.
  await flushFileSystems(folder);
  write({ charm, whole, patched, paths: [...paths] });
}

/** Leaves a folder that holds something of the charm's own, and whatever the charm has put in the path's place. */
function removeStale(folder: string, noted: string): void {
  const path = noted.replace(/\/$/, "");
  const full = join(folder, path);
  const stat = isReachable(folder, path) ? lstatSync(full, { throwIfNoEntry: false }) : undefined;
  if (!stat || stat.isDirectory() !== noted.endsWith("/")) return;
  if (!stat.isDirectory()) rmSync(full);
  else if (readdirSync(full).length === 0) rmdirSync(full);
}

/** False if the way there is through a link, which the charm may have pointed at data of its own. */
function isReachable(folder: string, path: string): boolean {
  return foldersAbove(path).every((above) => lstatSync(join(folder, above), { throwIfNoEntry: false })?.isDirectory());
}

export async function keepOnlyUnits(layout: Layout, units: readonly string[]): Promise<void> {
  const tags = new Set(units.map(unitTag));
  const departed = (name: string): boolean => name.startsWith("unit-") && !tags.has(name);
  await inTurn(layout.archives, async () => {
    await removeWhere(layout.tools, departed);
    await removeWhere(layout.agents, departed);
    await dropUnusedArchives(layout);
  });
}

async function dropUnusedArchives({ agents, archives }: Layout): Promise<void> {
  const units = readdirSync(agents).filter((name) => name.startsWith("unit-"));
  const used = new Set(
    units.flatMap((name) => noteIn(join(agents, name)) ?? []).flatMap(({ charm, whole }) => [charm, whole]),
  );
  await removeWhere(archives, (name) => !used.has(name));
}

/** A hook may write anywhere, so this flushes whole file systems: those of the paths, or all where that cannot be said. */
export async function flushFileSystems(...paths: string[]): Promise<void> {
  await command("sync", "-f", ...paths).catch(() => command("sync"));
}

function noteIn(folder: string): UnitNote | undefined {
  return existsSync(join(folder, "charm")) ? readVersioned<UnitNote>(join(folder, noteName), 1) : undefined;
}

async function removeWhere(folder: string, unwanted: (name: string) => boolean): Promise<void> {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  for (const name of names.filter(unwanted)) await removeTree(join(folder, name));
}

export async function removeTree(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true });
  // Without root, a read-only folder that a charm made cannot be emptied until it is made writable.
  await remove().catch(() => command("chmod", "-R", "u+rwX", path).then(remove, remove));
}
