import { isPersistent } from "../../model/storage.ts";
import type { StorageRow } from "../../model/storage-rows.ts";
import { explain } from "../../plan/explain.ts";
import type { View } from "../../plan/step.ts";
import { volumeKey } from "../../plan/volume.ts";
import type { BackingStatus, StorageDocument, StorageStatus } from "../../protocol/storage.ts";
import { entry } from "./entry.ts";

export function storageDocument(view: View, rows: readonly StorageRow[]): StorageDocument {
  const storage: Record<string, StorageStatus> = {};
  const filesystems: Record<string, BackingStatus> = {};
  const volumes: Record<string, BackingStatus> = {};
  for (const row of rows) {
    storage[row.id] = storageEntry(view, row);
    const { kind, ...shared } = storage[row.id] as StorageStatus;
    const providerId = view.model.volumes.first("origin", row.id)?.volumeId;
    const backing = {
      ...(providerId && { "provider-id": providerId }),
      storage: row.id,
      pool: row.pool.name,
      size: row.size,
    };
    const number = row.id.slice(row.id.indexOf("/") + 1);
    if (kind === "filesystem") filesystems[number] = { ...backing, ...shared };
    if (kind === "block" || isPersistent(row)) volumes[number] = { ...backing, ...shared };
  }
  const filled = Object.entries({ storage, filesystems, volumes }).filter(([, map]) => Object.keys(map).length > 0);
  return Object.fromEntries(filled);
}

function storageEntry(view: View, row: StorageRow): StorageStatus {
  const { model } = view;
  const volume = model.volumes.first("storage", row.id);
  const unit = row.unit === null ? undefined : model.units.need(row.unit);
  const cause =
    explain(view, { kind: "storage", name: row.id }).at(-1) ?? (volume && explain(view, volumeKey(volume)).at(-1));
  const going = row.leaving || unit?.life === "dying";
  const status = (): string => {
    if (cause?.trouble === "stuck") return "error";
    if (going || (!unit && volume?.instance)) return "detaching";
    if (!unit) return row.fate ? "destroying" : "detached";
    return row.told ? "attached" : volume?.listed ? "attaching" : "pending";
  };
  const attachment = unit && { machine: unit.machine, ...(row.location && { location: row.location }) };
  return {
    kind: row.kind,
    life: row.fate ? "dying" : "alive",
    status: entry({ status: status(), message: cause?.reason ?? "", since: row.since }),
    persistent: isPersistent(row),
    ...(attachment && { attachments: { units: { [unit.name]: { ...attachment, life: going ? "dying" : "alive" } } } }),
  };
}
