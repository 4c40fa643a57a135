/** Makes an attempt's port, floating IP and server, in that order, and takes them back if the cloud refuses one. */
import { describeError, GrigriError, hasCode } from "../../base/errors.ts";
import type { Instance } from "../../base/instances.ts";
import type { InstanceSpec } from "../cloud.ts";
import { writeMark } from "../mark-text.ts";
import type { Shape } from "../shape.ts";
import { userData } from "../user-data.ts";
import { recode } from "../words.ts";
import type { Api } from "./api.ts";
import { type Launch, novaNeeds } from "./launch.ts";
import { keys, tagsOf } from "./marks.ts";
import { explainQuota } from "./quota.ts";
import { faultOf, toInstance } from "./records.ts";
import { removeParts, removeServer } from "./removal.ts";
import { awaitServer } from "./servers.ts";
import {
  type AddressRecord,
  addressRecord,
  type Described,
  type PortRecord,
  portRecord,
  resource,
  type ServerRecord,
} from "./shapes.ts";

/** It may begin with the download of an image to the host. */
const buildMs = 900_000;
const longestUserData = 65_535;

export class Creation {
  readonly #api: Api;
  readonly #spec: InstanceSpec;
  readonly #launch: Launch;
  readonly #ports: PortRecord[] = [];
  readonly #addresses: AddressRecord[] = [];
  #server: ServerRecord | undefined;

  constructor(api: Api, spec: InstanceSpec, launch: Launch) {
    this.#api = api;
    this.#spec = spec;
    this.#launch = launch;
  }

  /** No create is ever sent twice, since each would make another. After a lost reply, what was made shows in a list. */
  async run(keepsBroken: boolean): Promise<Instance> {
    try {
      return await this.#make();
    } catch (error) {
      if (!hasCode(error, "cloud-refused")) throw error;
      if (keepsBroken && this.#server) throw recode("cloud-failed", error);
      await this.#undo().catch((failure) => {
        const hint = `what was made for it is not yet confirmed gone (${describeError(failure)})`;
        throw new GrigriError("cloud-failed", error.message, {
          detail: error.detail,
          hint: [error.hint, hint].filter(Boolean).join("; "),
        });
      });
      throw error;
    }
  }

  async #make(): Promise<Instance> {
    const { mark, groups = [], script, settings } = this.#spec;
    const { inner, external } = this.#launch;
    const encoded = Buffer.from(userData(script, settings)).toString("base64");
    if (encoded.length > longestUserData) {
      throw new GrigriError("cloud-refused", `cannot create ${mark.name}: its boot script is too long`, {
        detail: `as user data it has ${encoded.length} characters, and Nova takes ${longestUserData}`,
      });
    }
    const port = await this.#addPart("port", portRecord, this.#ports, {
      name: mark.name,
      network_id: inner.id,
      ...(groups.length > 0 && inner.port_security_enabled !== false && { security_groups: groups }),
    });
    if (external) {
      await this.#addPart("floatingip", addressRecord, this.#addresses, {
        floating_network_id: external.id,
        port_id: port.id,
        fixed_ip_address: port.fixed_ips.find(({ ip_address }) => !ip_address.includes(":"))?.ip_address,
      });
    }
    const server = await this.#build(await this.#addServer(port, encoded));
    // The mark is on already. This only lets a copy of the same name be told from it, so a failure is no loss.
    await this.#api
      .send({
        doing: `record the id of ${mark.name}`,
        service: "nova",
        method: "POST",
        path: ["servers", server.id, "metadata"],
        body: { metadata: { [keys.server]: server.id } },
      })
      .catch(() => undefined);
    return toInstance(server, { ports: [{ ...port, device_id: server.id }], addresses: this.#addresses });
  }

  async #addPart<T extends Described>(
    kind: "port" | "floatingip",
    shape: Shape<T>,
    made: T[],
    fields: object,
  ): Promise<T> {
    const { mark } = this.#spec;
    const description = writeMark(mark);
    const doing = `create the ${kind === "port" ? kind : "floating IP"} of ${mark.name}`;
    const body = { [kind]: { ...fields, description } };
    const part = await this.#api
      .read(kind, shape, { doing, service: "neutron", method: "POST", path: [`${kind}s`], body })
      .catch(explainQuota(this.#api, "neutron", { [kind]: 1 }));
    made.push(part);
    if (part.description === description) return part;
    throw new GrigriError(
      "cloud-refused",
      `cannot ${doing}: this Neutron does not keep descriptions, which hold our marks`,
    );
  }

  async #addServer(port: PortRecord, encoded: string): Promise<string> {
    const { mark, settings } = this.#spec;
    const { image, flavor, zone } = this.#launch;
    const server = {
      name: mark.name,
      imageRef: image.id,
      flavorRef: flavor.id,
      availability_zone: zone,
      networks: [{ port: port.id }],
      metadata: { ...tagsOf(settings), [keys.mark]: writeMark(mark) },
      user_data: encoded,
    };
    const call = { doing: `create ${mark.name}`, service: "nova", method: "POST", path: ["servers"] } as const;
    const { id } = await this.#api
      .read("server", resource, { ...call, body: { server } })
      .catch(explainQuota(this.#api, "nova", novaNeeds(this.#launch)));
    return id;
  }

  /** A lack of room is no HTTP error: the server goes from BUILD to ERROR, and counts against the quota. */
  async #build(id: string): Promise<ServerRecord> {
    const { name } = this.#spec.mark;
    const server = await awaitServer(
      this.#api,
      id,
      `Nova to build ${name}`,
      buildMs,
      (seen) => seen?.status !== "BUILD",
    );
    if (!server) throw new GrigriError("cloud-failed", `cannot create ${name}: it vanished while it was being built`);
    this.#server = server;
    if (server.status !== "ERROR") return server;
    const { flavor, zone } = this.#launch;
    const detail = faultOf(server);
    const isFull = /no valid host/i.test(detail);
    const cause = isFull
      ? `no host${zone ? ` in zone ${zone}` : ""} can take flavor ${flavor.name}`
      : "Nova failed to build it";
    throw new GrigriError("cloud-refused", `cannot create ${name}: ${cause}`, {
      detail,
      hint: isFull
        ? "the cloud is full, or the flavor or image needs a kind of host that it lacks: try other constraints (instance-type, zones), or ask its operator"
        : `ask the cloud's operator about server ${id}`,
    });
  }

  async #undo(): Promise<void> {
    if (this.#server) await removeServer(this.#api, this.#server);
    await removeParts(this.#api, { ports: this.#ports, addresses: this.#addresses });
  }
}
