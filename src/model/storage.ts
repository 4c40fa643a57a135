/** Storage instances, and the ledger of the volumes that were asked for on their behalf. */
import { GrigriError } from "../base/errors.ts";
import { count } from "../base/names.ts";
import { machineProviders, type Pool, type Volume, type VolumeMark } from "../base/volumes.ts";
import type { Store } from "../charm/definition.ts";
import type { UnitRow } from "./entities.ts";
import { instancePrefix, isOnCloud } from "./machines.ts";
import { findPool } from "./pools.ts";
import type { StorageFate, StorageRow, StorageTerms, VolumeRow } from "./storage-rows.ts";
import { type Model, type ModelView, type Moment, nextNumber } from "./world.ts";

const mostStoragePerUnit = 256;

export function storeName(storageId: string): string {
  return storageId.slice(0, storageId.indexOf("/"));
}

export function isPersistent({ pool }: Pick<StorageRow, "pool">): boolean {
  return !machineProviders.includes(pool.provider);
}

/** Whether the unit's agent can get at it now. */
export function isWithinReach(model: ModelView, storage: StorageRow): boolean {
  if (storage.unit === null) return false;
  if (!isPersistent(storage)) return true;
  const volume = model.volumes.first("storage", storage.id);
  return Boolean(volume?.attached) && volume?.instance === instanceFor(model, storage);
}

/** The name of the instance that its volume belongs on. */
export function instanceFor(model: ModelView, { unit }: StorageRow): string | null {
  return unit === null ? null : model.machines.need(model.units.need(unit).machine).instance;
}

/** The instances of one store that a unit has, and is to keep. */
export function keptBy(model: ModelView, unit: string, store: string): StorageRow[] {
  return model.storage.where("unit", unit).filter(({ id, leaving }) => !leaving && storeName(id) === store);
}

export function checkRoomFor(model: ModelView, unit: UnitRow, store: Store, more: number): void {
  const wanted = keptBy(model, unit.name, store.name).length + more;
  const most = Math.min(store.maximum ?? mostStoragePerUnit, mostStoragePerUnit);
  if (wanted > most) {
    const message = `${unit.name} cannot have ${count(wanted, "instance")} of storage "${store.name}"`;
    throw new GrigriError("conflict", message, { hint: `it takes at most ${most}` });
  }
}

export function newStorage(
  model: Model,
  store: string,
  wanted: Readonly<{ kind: Store["kind"]; pool: Pool; size: number }>,
  at: Moment,
): StorageRow {
  const id = `${store}/${nextNumber(model, "storage")}`;
  return model.storage.put({ id, ...wanted, ...detached, since: at.wall, used: false, fate: null, failure: null });
}

export function addStorage(model: Model, unit: UnitRow, store: Store, terms: StorageTerms, at: Moment): StorageRow[] {
  checkRoomFor(model, unit, store, terms.count);
  const wanted = { kind: store.kind, pool: findPool(model, terms.pool), size: terms.size };
  return Array.from({ length: terms.count }, () =>
    attachStorage(model, newStorage(model, store.name, wanted, at), unit, store, at),
  );
}

export function attachStorage(model: Model, storage: StorageRow, unit: UnitRow, store: Store, at: Moment): StorageRow {
  const location = settleMount(model, storage, unit, store);
  return model.storage.update(storage, { unit: unit.name, location, readOnly: store.readOnly, since: at.wall });
}

/** Where the storage goes on the unit's machine. Throws if the machine cannot take it beside what it has, and `more`. */
export function settleMount(
  model: ModelView,
  storage: Pick<StorageRow, "id" | "pool">,
  unit: Pick<UnitRow, "name" | "machine">,
  store: Store,
  more: readonly Pick<StorageRow, "id" | "location" | "leaving">[] = [],
): string {
  if (isPersistent(storage) && !isOnCloud(model.machines.need(unit.machine))) {
    throw new GrigriError(
      "unsupported",
      `the cloud cannot attach a volume to machine ${unit.machine}, which it did not make`,
      {
        hint: `give "${store.name}" one of these pools: ${machineProviders.join(", ")}`,
      },
    );
  }
  const location = locationOf(store, storage.id);
  const neighbours = model.units
    .where("machine", unit.machine)
    .flatMap(({ name }) => model.storage.where("unit", name));
  const nests = (outer: string, inner: string): boolean => `${inner}/`.startsWith(`${outer}/`);
  const rival = [...neighbours, ...more].find(
    (other) => location && other.location && (nests(other.location, location) || nests(location, other.location)),
  );
  if (rival) {
    const message = `cannot mount storage "${store.name}" of ${unit.name} at ${location}`;
    throw new GrigriError("conflict", `${message}: ${rival.id} is at ${rival.location} on that machine`, {
      hint: rival.leaving ? 'run "grigri wait" to see it go first' : "put the unit on another machine",
    });
  }
  return location;
}

/** Juju's paths. */
function locationOf({ kind, location, maximum }: Store, id: string): string {
  if (kind === "block") return "";
  const folder = location.replace(/\/+$/, "");
  return folder && maximum === 1 ? folder : `${folder || "/var/lib/juju/storage"}/${id}`;
}

const detached = { unit: null, location: "", readOnly: false, told: false, leaving: false } as const;

/** Storage that lives on the machine ends here. */
export function detachStorage(model: Model, storage: StorageRow): void {
  if (isPersistent(storage)) model.storage.update(storage, detached);
  else model.storage.delete(storage);
}

/** A repeat may change what becomes of a volume that has not gone yet. */
export function destroyStorage(model: Model, storage: StorageRow, fate: StorageFate): void {
  if (storage.fate !== fate) model.storage.update(storage, { fate });
  for (const volume of model.volumes.where("origin", storage.id)) {
    if (volume.holdsData && volume.fate && volume.fate.kind !== fate)
      model.volumes.update(volume, { fate: { ...volume.fate, kind: fate } });
  }
}

const freshVolume = { volumeId: null, listed: false, holdsData: false, instance: null, attached: null, fate: null };

export function recordVolume(model: Model, { id }: StorageRow, attempt: string): VolumeRow {
  const name = `${instancePrefix(model.row.uuid)}${id.replace("/", "-")}-${attempt}`;
  const owner = { controller: model.world.controller.uuid, model: model.row.uuid };
  const mark: VolumeMark = { version: 1, ...owner, storage: id, name };
  return model.volumes.put({ ...freshVolume, name, storage: id, mark });
}

/** Enters a volume that carries our mark, but that this ledger did not make, to see it out. */
export function recordStrayVolume(model: Model, { id, name, mark }: Volume, fate: VolumeRow["fate"]): void {
  model.volumes.put({ ...freshVolume, name, mark, volumeId: id, listed: true, holdsData: true, storage: null, fate });
}
