/** LXD's custom volumes, which it mounts in an instance itself. See docs/lxd.md. */
import { createHash } from "node:crypto";
import { posix } from "node:path";
import { asGrigriError, type Diagnosis, GrigriError, hasCode } from "../../base/errors.ts";
import { faultOfMountPoint, locationHint } from "../../base/mount-points.ts";
import { type Strings, same } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import type { Volume, VolumeMark } from "../../base/volumes.ts";
import type { InstanceRef } from "../cloud.ts";
import type { VolumeRef, VolumeSpec, Volumes } from "../volumes.ts";
import { type Api, isNameTaken, leftNothing } from "./api.ts";
import type { Checked, Found } from "./instances.ts";
import { readDefaults } from "./server.ts";
import type { Devices } from "./shapes.ts";
import {
  type Address,
  formatAddress,
  hasMark,
  markingFor,
  parseAddress,
  poolAttribute,
  toVolume,
  usersOf,
  volumeKeys,
} from "./volumes-records.ts";
import { type FoundVolume, VolumeStore } from "./volumes-store.ts";

/** An attach may have to change the owner of each file, to suit the container. */
const attachMs = 900_000;
const unmarked: Strings = Object.fromEntries(Object.values(volumeKeys).map((key) => [key, ""]));

const refused = (message: string, diagnosis: Diagnosis = {}): GrigriError =>
  new GrigriError("cloud-refused", message, diagnosis);

export class LxdVolumes implements Volumes {
  readonly #check: () => Promise<Checked>;
  /** By instance, the end of the latest change to its devices. */
  readonly #turns = new Map<string, Promise<unknown>>();

  /** `check` proves that the server is the right one. */
  constructor(check: () => Promise<Checked>) {
    this.#check = check;
  }

  async list(controller: string): Promise<Volume[]> {
    const { api, server } = await this.#check();
    return (await new VolumeStore(api).all(server.poolsInUse)).flatMap((volume) => toVolume(volume, controller) ?? []);
  }

  async create(spec: VolumeSpec): Promise<{ id: string }> {
    const { mark, size } = spec;
    const { api, server, address } = await this.#prepare(spec);
    const store = new VolumeStore(api);
    try {
      await store.create(address, { ...markingFor(mark, api.project, address), size: `${size}MiB` });
    } catch (error) {
      if (!hasCode(error, "cloud-failed", "unauthorized")) throw error;
      // The name may have been taken by this very request, sent before.
      if (!isNameTaken(error)) {
        const isCertain = await leftNothing(error, server.clustered, () => store.find(address));
        throw isCertain ? refused(error.message, error.toJSON()) : error;
      }
    }
    const made = await store.ours({ mark, id: formatAddress(address) }).catch((error) => {
      throw hasCode(error, "not-ours") ? refused(`cannot create volume ${mark.name}: another has that name`) : error;
    });
    if (!made) throw new GrigriError("cloud-failed", `cannot create volume ${mark.name}: it was gone at once`);
    return { id: formatAddress(made) };
  }

  attach(ref: VolumeRef, instance: InstanceRef, how: { location: string; readOnly: boolean }): Promise<void> {
    const doing = `attach volume ${ref.id} to ${instance.mark.name}`;
    return this.#editDevices(doing, ref, instance, (volume, record) => {
      if (!volume || !record) throw refused(`cannot ${doing}: ${volume ? "the instance" : "the volume"} is gone`);
      const path = posix.resolve("/", how.location);
      const fault = faultOfMountPoint(path);
      if (fault) throw refused(`cannot ${doing}: ${fault}`, { hint: locationHint });
      if (volume.member && volume.member !== record.location) {
        throw refused(`cannot ${doing}, which is on member ${record.location}`, {
          hint: `this pool keeps each volume on one member: place the unit with "--to zone=${volume.member}"`,
        });
      }
      // LXD would mount it in both, and two workloads would write to the same files.
      const others = usersOf(volume).filter((user) => user !== record.name);
      const isThere = Object.values(record.devices ?? {}).some((device) => isDeviceOf(volume, device));
      if (others.length > 0 && !isThere) throw refused(`cannot ${doing}: it is in use`, { detail: others.join(", ") });
      const device = {
        type: "disk",
        pool: volume.pool,
        source: volume.name,
        path,
        ...(how.readOnly && { readonly: "true" }),
      };
      return { ...devicesWithout(volume, record), [deviceName(volume)]: device };
    });
  }

  detach(ref: VolumeRef, instance: InstanceRef): Promise<void> {
    const doing = `detach volume ${ref.id} from ${instance.mark.name}`;
    return this.#editDevices(
      doing,
      ref,
      instance,
      (volume, record) => volume && record && devicesWithout(volume, record),
    );
  }

  async remove(ref: VolumeRef): Promise<void> {
    const { api } = await this.#check();
    const store = new VolumeStore(api);
    const volume = await store.ours(ref);
    if (!volume) return;
    await checkDeletable(api, store, volume);
    // LXD cannot make a delete conditional, so the mark is read as late as can be.
    if (await store.ours(ref)) await store.delete(volume);
  }

  async release(ref: VolumeRef): Promise<void> {
    const store = new VolumeStore((await this.#check()).api);
    const isReleased = async (): Promise<boolean> => {
      const found = await store.findById(ref.id);
      return !found || !hasMark(found);
    };
    const volume = (await isReleased()) ? undefined : await store.ours(ref);
    if (!volume) return;
    await store.patch("release", volume, unmarked);
    if (!(await isReleased())) {
      throw new GrigriError("cloud-failed", `cannot release volume ${ref.id}: its mark is still there`);
    }
  }

  async claim(source: string, mark: VolumeMark): Promise<Volume> {
    const { api } = await this.#check();
    const store = new VolumeStore(api);
    const volume = await findClaimable(api, store, source);
    // Between these two it looks like a copy, which is never deleted. In the other order it would just be lost.
    await store.patch("import", volume, markingFor(mark, api.project, volume));
    try {
      await store.rename(volume, mark.name);
    } catch (error) {
      const still = await store.find(volume);
      if (still?.config?.[volumeKeys.mark] === JSON.stringify(mark)) await store.patch("give back", still, unmarked);
      throw error;
    }
    const renamed = await store.ours({ mark, id: formatAddress({ ...volume, name: mark.name }) });
    const claimed = renamed && toVolume(renamed, mark.controller);
    if (!claimed) throw new GrigriError("cloud-failed", `cannot import volume ${source}: it was gone at once`);
    return claimed;
  }

  /** Only reads, so whatever goes wrong here, nothing has happened. */
  async #prepare({ mark, kind, attributes, zone }: VolumeSpec): Promise<Checked & { address: Address }> {
    try {
      if (kind !== "filesystem") throw new GrigriError("unsupported", "on LXD, a volume is always a filesystem");
      const checked = await this.#check();
      const pool = attributes[poolAttribute] || (await defaultPool(checked.api));
      const pools = await new VolumeStore(checked.api).pools();
      if (!pools.includes(pool)) throw notFound("LXD storage pool", pool, pools);
      const member = (checked.server.clustered && zone) || undefined;
      return { ...checked, address: { pool, name: mark.name, member } };
    } catch (cause) {
      const { message, detail, hint } = asGrigriError(cause);
      throw refused(`cannot create volume ${mark.name}: ${message}`, { detail, hint });
    }
  }

  /** LXD 5.0 checks the ETag before it takes the instance's lock, so one change could undo another made at once. */
  #editDevices(
    doing: string,
    ref: VolumeRef,
    instance: InstanceRef,
    edit: (volume: FoundVolume | undefined, record: Found | undefined) => Devices | undefined,
  ): Promise<void> {
    const { name } = instance.mark;
    const change = async (): Promise<void> => {
      const { api, instances } = await this.#check();
      await instances.despiteRaces(name, async () => {
        const volume = await new VolumeStore(api).ours(ref);
        const record = await instances.ours(instance);
        const devices = edit(volume, record);
        if (!record || !devices || same(devices, record.devices ?? {})) return;
        await instances.put(record, doing, { devices }, attachMs);
      });
    };
    const turn = (this.#turns.get(name) ?? Promise.resolve()).then(change, change);
    this.#turns.set(name, turn);
    return turn.finally(() => this.#turns.get(name) === turn && this.#turns.delete(name));
  }
}

async function defaultPool(api: Api): Promise<string> {
  return (await readDefaults(api)).root[1].pool ?? "";
}

/** Short, because a virtual machine knows the device by a tag of at most 31 characters. */
function deviceName(volume: Address): string {
  return `grigri-${createHash("sha256").update(formatAddress(volume)).digest("hex").slice(0, 12)}`;
}

function isDeviceOf(volume: Address, { type, pool, source }: Strings): boolean {
  return type === "disk" && pool === volume.pool && source?.replace(/^custom\//, "") === volume.name;
}

function devicesWithout(volume: Address, { devices }: Found): Devices {
  return Object.fromEntries(Object.entries(devices ?? {}).filter(([, device]) => !isDeviceOf(volume, device)));
}

/** We take no snapshots and no backups, so either is a user's word. */
async function checkDeletable(api: Api, store: VolumeStore, volume: FoundVolume): Promise<void> {
  const [id, users] = [formatAddress(volume), usersOf(volume)];
  if (users.length > 0) {
    const hint = `detach it, as in "${store.command("detach", volume, "INSTANCE")}"`;
    throw refused(`cannot delete volume ${id}: it is in use`, { detail: users.join(", "), hint });
  }
  for (const kind of ["snapshots", "backups"] as const) {
    const parts = await store.parts(volume, kind);
    if (parts.length === 0) continue;
    const example =
      api.client === "incus"
        ? store.command("snapshot delete", volume, `${parts[0]}`)
        : store.command("delete", { ...volume, name: `${volume.name}/${parts[0]}` });
    throw refused(`cannot delete volume ${id}: its ${kind} would go with it`, {
      detail: parts.join(", "),
      hint: `copy it if you want them, then delete each${kind === "snapshots" ? `, as in "${example}"` : ""}`,
    });
  }
}

async function findClaimable(api: Api, store: VolumeStore, source: string): Promise<FoundVolume> {
  const cannot = `cannot import volume "${source}"`;
  const address = parseAddress(source);
  const volume = address && (await store.find({ ...address, pool: address.pool ?? (await defaultPool(api)) }));
  if (!volume) {
    throw refused(`${cannot}: there is no such volume`, {
      hint: `give it as POOL/NAME; "${api.command("storage volume list POOL")}" shows those of type custom`,
    });
  }
  if (hasMark(volume)) {
    throw refused(`${cannot}: it has a controller's mark`, {
      hint: `release it from its model; if it is a copy, run "${store.command("unset", volume, volumeKeys.mark)}"`,
    });
  }
  if (usersOf(volume).length > 0) throw refused(`${cannot}: it is in use`, { detail: usersOf(volume).join(", ") });
  if ((volume.content_type ?? "filesystem") !== "filesystem") throw refused(`${cannot}: it is not a filesystem`);
  return volume;
}
