/** Each unit's folder, with its own copy of its charm. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { unitTag } from "../../base/names.ts";
import { flush, readVersioned } from "../../host/files.ts";
import type { HookRun } from "../../protocol/agent.ts";
import { type Download, ensureArchive } from "./archives.ts";
import { command } from "./commands.ts";
import type { Layout } from "./layout.ts";

/** Says which charm a unit's folder holds. */
interface UnitNote {
  readonly version: 1;
  readonly charm: string;
}

const noteName = "unit.json";

export async function prepareUnit(layout: Layout, { unit, charm }: HookRun, download: Download): Promise<void> {
  if (!existsSync(layout.unitTools(unit))) {
    rmSync(layout.unitTools(unit), { force: true });
    symlinkSync(basename(layout.machineTools), layout.unitTools(unit));
  }
  if (charmOf(layout, unit) === charm && existsSync(layout.charm(unit))) return;
  const archive = join(layout.archives, charm);
  await ensureArchive(archive, charm, download);
  const { unpackCharm } = await import("../../host/charm-unpack.ts");
  const draft = join(layout.own, "unpacking");
  await removeTree(draft);
  mkdirSync(draft);
  await unpackCharm(archive, join(draft, "charm"));
  writeFileSync(join(draft, noteName), JSON.stringify({ version: 1, charm } satisfies UnitNote));
  // Renamed before it is flushed, a power cut could leave a folder of empty files that looks complete.
  await flushFileSystems(draft);
  await removeTree(layout.unit(unit));
  renameSync(draft, layout.unit(unit));
  flush(layout.agents);
}

/** Also drops the archives that no remaining unit was made from. */
export async function keepOnlyUnits(layout: Layout, units: readonly string[]): Promise<void> {
  const tags = new Set(units.map(unitTag));
  const charms = new Set(units.map((unit) => charmOf(layout, unit)));
  const departed = (name: string): boolean => name.startsWith("unit-") && !tags.has(name);
  await removeWhere(layout.tools, departed);
  await removeWhere(layout.agents, departed);
  await removeWhere(layout.archives, (name) => !charms.has(name));
}

/** A hook may write anywhere, so this flushes whole file systems: those of the paths, or all where that cannot be said. */
export async function flushFileSystems(...paths: string[]): Promise<void> {
  await command("sync", "-f", ...paths).catch(() => command("sync"));
}

function charmOf(layout: Layout, unit: string): string | undefined {
  return readVersioned<UnitNote>(join(layout.unit(unit), noteName), 1)?.charm;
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
