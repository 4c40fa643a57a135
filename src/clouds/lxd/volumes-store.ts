/** Reads custom volumes, and guards each change with a fresh look at the mark. */
import { unescape as unescapeUrl } from "node:querystring";
import { GrigriError } from "../../base/errors.ts";
import { type Strings, same } from "../../base/records.ts";
import type { VolumeRef } from "../volumes.ts";
import { type Api, type Call, route, unless } from "./api.ts";
import { ifUnchanged } from "./instances.ts";
import { poolRecord, urlList } from "./shapes.ts";
import {
  type Address,
  formatAddress,
  type Located,
  locate,
  parseAddress,
  volumeMarkOf,
  volumeRecord,
} from "./volumes-records.ts";

export type FoundVolume = Located & Readonly<{ etag: string | undefined }>;

/** A volume's files are deleted one by one on some pools. */
const changeMs = 300_000;

const pathOfPool = (pool: string): string => route`/1.0/storage-pools/${pool}/volumes/custom`;
const pathOf = ({ pool, name }: Address): string => pathOfPool(pool) + route`/${name}`;
const queryOf = ({ member }: Address): Strings => (member ? { target: member } : {});

/** The caller has checked the server. */
export class VolumeStore {
  readonly #api: Api;

  constructor(api: Api) {
    this.#api = api;
  }

  /** Those that can hold volumes. */
  async pools(): Promise<string[]> {
    const pools = await this.#api.list(poolRecord, "list the storage pools", "/1.0/storage-pools");
    return pools.filter(({ status }) => status !== "Pending").map(({ name }) => name);
  }

  async all(poolsInUse: readonly string[]): Promise<Located[]> {
    const inPool = async (pool: string): Promise<Located[]> => {
      const records = await this.#api.list(volumeRecord, `list the volumes of pool ${pool}`, pathOfPool(pool));
      // Snapshots are listed too, as VOLUME/SNAPSHOT, and have their volume's settings.
      return records.filter(({ name }) => !name.includes("/")).map((record) => locate(record, this.#api.project, pool));
    };
    const pools = new Set([...(await this.pools()), ...poolsInUse]);
    return (await Promise.all([...pools].map(inPool))).flat();
  }

  async find(address: Address): Promise<FoundVolume | undefined> {
    const call = { doing: `read volume ${formatAddress(address)}`, path: pathOf(address), query: queryOf(address) };
    const found = await this.#api.read(volumeRecord, call).catch(unless(404));
    return found && { ...locate(found.value, this.#api.project, address.pool), etag: found.reply.headers.etag };
  }

  findById(id: string): Promise<FoundVolume | undefined> {
    const address = parseAddress(id);
    if (address?.pool === undefined) throw new GrigriError("invalid", `"${id}" is not the id of an LXD volume`);
    return this.find({ ...address, pool: address.pool });
  }

  /** Undefined if it is gone. */
  async ours({ id, mark }: VolumeRef): Promise<FoundVolume | undefined> {
    const found = await this.findById(id);
    if (!found || (found.name === mark.name && same(volumeMarkOf(found), mark))) return found;
    throw new GrigriError("not-ours", `left volume ${id} alone: it is not the one that this controller made`, {
      detail: "its mark or name differs",
      hint: `look at it with "${this.command("show", found)}"`,
    });
  }

  /** The names of its snapshots or backups. */
  async parts(volume: Address, kind: "snapshots" | "backups"): Promise<string[]> {
    const doing = `list the ${kind} of volume ${formatAddress(volume)}`;
    const urls = await this.#api.get(urlList, doing, `${pathOf(volume)}/${kind}`, queryOf(volume));
    return (urls ?? []).map((url) => unescapeUrl(url.replace(/\?.*/, "").replace(/.*\//, "")));
  }

  create(address: Address, config: Strings): Promise<void> {
    const body = { name: address.name, type: "custom", content_type: "filesystem", config };
    return this.#change("create", address, { method: "POST", path: pathOfPool(address.pool), body });
  }

  /** Merges settings into the very record that was read. An empty value deletes. */
  patch(verb: string, volume: FoundVolume, config: Strings): Promise<void> {
    // A PATCH without the description erases it.
    const body = { description: volume.description, config };
    return this.#change(verb, volume, { method: "PATCH", headers: ifUnchanged(volume), body });
  }

  rename(volume: Address, name: string): Promise<void> {
    return this.#change("rename", volume, { method: "POST", body: { name } });
  }

  delete(volume: Address): Promise<void> {
    return this.#change("delete", volume, { method: "DELETE" });
  }

  /** For a hint. */
  command(verb: string, { pool, name, member }: Address, ...more: string[]): string {
    const target = member ? ["--target", member] : [];
    return this.#api.command("storage volume", verb, pool, name, ...more, ...target);
  }

  #change(verb: string, volume: Address, call: Partial<Call>): Promise<void> {
    const doing = `${verb} volume ${formatAddress(volume)}`;
    return this.#api.change({ doing, path: pathOf(volume), query: queryOf(volume), timeoutMs: changeMs, ...call });
  }
}
