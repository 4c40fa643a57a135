/** Cinder's volumes. They are attached through Nova, which is the only way that also tells the server. */
import { GrigriError } from "../../base/errors.ts";
import { same } from "../../base/records.ts";
import type { Volume, VolumeMark } from "../../base/volumes.ts";
import type { InstanceRef } from "../cloud.ts";
import { readVolumeMark, writeMark } from "../mark-text.ts";
import type { VolumeRef, VolumeSpec, Volumes } from "../volumes.ts";
import { notOurs, recode } from "../words.ts";
import { type Api, isIn } from "./api.ts";
import { readZones } from "./facts.ts";
import { unlessGone } from "./faults.ts";
import { keys, tagsOf } from "./marks.ts";
import { explainQuota } from "./quota.ts";
import { needServer, ourServer } from "./servers.ts";
import { resource, type ServerRecord, snapshotRecord, type VolumeRecord, volumeRecord } from "./shapes.ts";

const refusal = (message: string, detail?: string, hint?: string): GrigriError =>
  new GrigriError("cloud-refused", message, { detail, hint });

export class CinderVolumes implements Volumes {
  readonly #api: Api;

  constructor(api: Api) {
    this.#api = api;
  }

  async list(controller: string): Promise<Volume[]> {
    return (await this.#all()).flatMap((record) => {
      const mark = markOf(record);
      return mark?.controller === controller ? [toVolume(record, mark)] : [];
    });
  }

  async create({ mark, size, attributes, zone, settings }: VolumeSpec): Promise<{ readonly id: string }> {
    const doing = `create volume ${mark.name}`;
    const gigabytes = Math.max(1, Math.ceil(size / 1024));
    const volume = {
      name: mark.name,
      size: gigabytes,
      volume_type: attributes["volume-type"] || undefined,
      availability_zone: attributes["availability-zone"] || (await this.#matchingZone(doing, zone)),
      metadata: { ...tagsOf(settings), [keys.mark]: writeMark(mark) },
    };
    const { id } = await this.#api
      .read("volume", resource, { doing, service: "cinder", method: "POST", path: ["volumes"], body: { volume } })
      .catch(explainQuota(this.#api, "cinder", { volumes: 1, gigabytes }));
    return { id };
  }

  async attach(ref: VolumeRef, instance: InstanceRef): Promise<void> {
    const doing = `attach volume ${ref.mark.name} to ${instance.mark.name}`;
    const [volume, server] = await Promise.all([this.#ours(ref), needServer(this.#api, instance)]);
    if (!volume) throw refusal(`cannot ${doing}: the volume is gone`);
    if (isAttached(volume, server)) return;
    const others = attachedTo(volume);
    if (others.length > 0) throw refusal(`cannot ${doing}: it is attached elsewhere`, others.join(", "));
    const path = ["servers", server.id, "os-volume_attachments"];
    const body = { volumeAttachment: { volumeId: volume.id } };
    await this.#api.send({ doing, service: "nova", method: "POST", path, body });
  }

  async detach(ref: VolumeRef, instance: InstanceRef): Promise<void> {
    const [volume, server] = await Promise.all([this.#ours(ref), ourServer(this.#api, instance)]);
    if (!volume || !server || !isAttached(volume, server) || volume.status === "detaching") return;
    const doing = `detach volume ${ref.mark.name} from ${instance.mark.name}`;
    const path = ["servers", server.id, "os-volume_attachments", volume.id];
    await this.#api.send({ doing, service: "nova", method: "DELETE", path }).catch(unlessGone);
  }

  async remove(ref: VolumeRef): Promise<void> {
    const { id } = ref;
    const doing = `delete volume ${ref.mark.name}`;
    const volume = await this.#ours(ref);
    if (!volume || volume.status === "deleting") return;
    const servers = attachedTo(volume);
    if (servers.length > 0) {
      const hint = `detach it, as in "openstack server remove volume ${servers[0]} ${id}"`;
      throw refusal(`cannot ${doing}: it is attached`, servers.join(", "), hint);
    }
    const call = { doing, service: "cinder" } as const;
    const listed = await this.#api.list("snapshots", snapshotRecord, {
      ...call,
      path: ["snapshots"],
      query: { volume_id: id },
    });
    const snapshots = listed.filter((snapshot) => snapshot.volume_id === id).map((snapshot) => snapshot.id);
    if (snapshots.length > 0) {
      const hint = `if you do not want them, run "openstack volume snapshot delete ${snapshots.join(" ")}"`;
      throw refusal(`cannot ${doing}: it has snapshots`, snapshots.join(", "), hint);
    }
    await this.#api.send({ ...call, method: "DELETE", path: ["volumes", id] }).catch(unlessGone);
  }

  async release(ref: VolumeRef): Promise<void> {
    const doing = `release volume ${ref.mark.name}`;
    const isReleased = async (): Promise<boolean> => !(await this.#find(ref.id))?.metadata[keys.mark];
    if ((await isReleased()) || !(await this.#ours(ref))) return;
    const path = ["volumes", ref.id, "metadata", keys.mark];
    await this.#api.send({ doing, service: "cinder", method: "DELETE", path }).catch(unlessGone);
    if (!(await isReleased())) throw new GrigriError("cloud-failed", `cannot ${doing}: its mark is still there`);
  }

  /** `source` is an id, or a name that only one volume has. */
  async claim(source: string, mark: VolumeMark): Promise<Volume> {
    const doing = `import volume "${source}"`;
    const found = (await this.#all()).filter(({ id, name }) => id === source || name === source);
    const [volume] = found;
    if (!volume) throw refusal(`cannot ${doing}: the project has none`, undefined, 'see "openstack volume list"');
    if (found.length > 1) {
      throw refusal(`cannot ${doing}: several have that name`, found.map(({ id }) => id).join(", "), "give its id");
    }
    const written = volume.metadata[keys.mark];
    if (written) throw refusal(`cannot ${doing}: it belongs to a model`, written);
    if (volume.status !== "available") {
      throw refusal(
        `cannot ${doing}: it is ${volume.status}, not available`,
        attachedTo(volume).join(", ") || undefined,
      );
    }
    // One call, so that the mark never stands beside the old name, as on a copy.
    const body = { volume: { name: mark.name, metadata: { ...volume.metadata, [keys.mark]: writeMark(mark) } } };
    await this.#api.send({ doing, service: "cinder", method: "PUT", path: ["volumes", volume.id], body });
    const claimed = await this.#find(volume.id);
    if (claimed && same(markOf(claimed), mark)) return toVolume(claimed, mark);
    throw new GrigriError("cloud-failed", `cannot ${doing}: it did not take the mark`);
  }

  /** Cinder's zones are its own, and it refuses the name of one that only Nova has. */
  async #matchingZone(doing: string, zone: string | null): Promise<string | undefined> {
    if (zone === null) return undefined;
    const zones = await readZones(this.#api, "cinder").catch((error) => {
      throw recode("cloud-refused", error, `cannot ${doing}: `);
    });
    return zones.find((each) => each === zone);
  }

  async #all(): Promise<VolumeRecord[]> {
    const { project } = await this.#api.session();
    const call = { doing: "list the project's volumes", service: "cinder", path: ["volumes", "detail"] } as const;
    return (await this.#api.list("volumes", volumeRecord, call)).filter((volume) => isInProject(volume, project));
  }

  #find(id: string): Promise<VolumeRecord | undefined> {
    return this.#api.find("volume", volumeRecord, {
      doing: `read volume ${id}`,
      service: "cinder",
      path: ["volumes", id],
    });
  }

  async #ours({ id, mark }: VolumeRef): Promise<VolumeRecord | undefined> {
    const volume = await this.#find(id);
    if (!volume) return undefined;
    const what = `volume ${volume.name} (${id})`;
    if (!isInProject(volume, (await this.#api.session()).project)) throw notOurs(what, "it is another project's");
    if (!same(markOf(volume), mark)) throw notOurs(what, "its mark is not the one expected");
    if (volume.name !== mark.name) throw notOurs(what, `it is not named ${mark.name}`);
    return volume;
  }
}

function isInProject(volume: VolumeRecord, project: string): boolean {
  return isIn(project, { tenant_id: volume["os-vol-tenant-attr:tenant_id"] ?? project });
}

function markOf({ metadata }: VolumeRecord): VolumeMark | null {
  return readVolumeMark(metadata[keys.mark]);
}

function attachedTo({ attachments }: VolumeRecord): string[] {
  return attachments.map(({ server_id, host_name }) => server_id ?? host_name ?? "an unknown host");
}

/** While it is being attached, only Nova knows to what. */
function isAttached(volume: VolumeRecord, server: ServerRecord): boolean {
  const isPromised = server["os-extended-volumes:volumes_attached"]?.some(({ id }) => id === volume.id) ?? false;
  return attachedTo(volume).includes(server.id) || (isPromised && ["reserved", "attaching"].includes(volume.status));
}

function toVolume(record: VolumeRecord, mark: VolumeMark): Volume {
  const { id, name, status, size } = record;
  // A failed backup or resize leaves the data as it was.
  const isReady = ["available", "in-use", "error_extending", "error_backing-up"].includes(status);
  const state = isReady ? "ready" : status.startsWith("error") ? "failed" : "busy";
  return { id, name: name ?? "", mark, state, size: size * 1024, attachedTo: attachedTo(record), serial: id };
}
