/** Juju's tables of storage, filesystems, volumes and pools. Each is empty if it has no rows. */
import { compareNames } from "../../base/names.ts";
import type { Pool } from "../../base/volumes.ts";
import type { BackingStatus, StorageDocument, UnitAttachment } from "../../protocol/storage.ts";
import { colored, sorted } from "./cells.ts";
import { type Cell, table } from "./table.ts";

const units = ["MiB", "GiB", "TiB", "PiB"];

/** As in `512 MiB`, `1.5 GiB` and `10 GiB`. A size that is not known yet is 0. */
export function showSize(mib: number): string {
  if (mib <= 0) return "";
  const power = Math.min(units.length - 1, Math.floor(Math.log2(mib) / 10));
  const size = Math.round((mib / 1024 ** power) * 10) / 10;
  return `${size.toFixed(size < 10 ? 1 : 0)} ${units[power]}`;
}

export function holderOf({
  attachments,
}: Pick<BackingStatus, "attachments">): Partial<UnitAttachment> & { unit: string } {
  const [unit = "", attachment] = Object.entries(attachments?.units ?? {})[0] ?? [];
  return { unit, ...attachment };
}

type Row = Readonly<Record<string, Cell>>;

/** Every column that any table has, for each entry, in the order of units and then of ids. */
function rowsOf(backings: Readonly<Record<string, BackingStatus>>, document: StorageDocument): Row[] {
  return Object.entries(backings)
    .map(([id, backing]) => ({ id, ...backing, ...holderOf(backing) }))
    .sort((a, b) => compareNames(a.unit, b.unit) || compareNames(a.storage, b.storage))
    .map((each) => ({
      ...{ Machine: each.machine, Unit: each.unit, "Storage Unit": each.unit, "Storage ID": each.storage },
      ...{ ID: each.id, "Volume ID": each.id, Volume: document.volumes?.[each.id] && each.id },
      ...{ "Provider ID": each["provider-id"], Type: document.storage?.[each.storage]?.kind, Pool: each.pool },
      ...{ Mountpoint: each.location, Size: showSize(each.size) },
      ...{ Status: colored(each.status), State: colored(each.status), Message: each.status.message },
    }));
}

function columns(headings: readonly string[], rows: readonly Row[], color = false): string {
  const cells = rows.map((row) => headings.map((heading) => row[heading]));
  return rows.length === 0 ? "" : table(headings, cells, { color });
}

function storageRows(document: StorageDocument): Row[] {
  return rowsOf({ ...document.volumes, ...document.filesystems }, document);
}

export function storageTable(document: StorageDocument): string {
  return columns(["Unit", "Storage ID", "Type", "Pool", "Size", "Status", "Message"], storageRows(document));
}

/** What `status --storage` adds. */
export function storageSection(document: StorageDocument, color: boolean): string {
  const headings = ["Storage Unit", "Storage ID", "Type", "Pool", "Mountpoint", "Size", "Status", "Message"];
  return columns(headings, storageRows(document), color);
}

const owner = ["Machine", "Unit", "Storage ID"];
const condition = ["Size", "State", "Message"];

export function filesystemTable(document: StorageDocument): string {
  const headings = [...owner, "ID", "Volume", "Provider ID", "Mountpoint", ...condition];
  return columns(headings, rowsOf(document.filesystems ?? {}, document));
}

export function volumeTable(document: StorageDocument): string {
  return columns([...owner, "Volume ID", "Provider ID", ...condition], rowsOf(document.volumes ?? {}, document));
}

export function poolTable(pools: readonly Pool[]): string {
  const rows = pools.map(({ name, provider, attributes }) => {
    const pairs = sorted(attributes).map(([key, value]) => `${key}=${value}`);
    return { Name: name, Provider: provider, Attributes: pairs.join(" ") };
  });
  return columns(["Name", "Provider", "Attributes"], rows);
}
