/** The OpenStack cloud on a project of the lab, with what a user of that project can do behind its back. */
import { expect } from "vitest";
import type { Credential, Place } from "../../src/base/cloud-definition.ts";
import type { Strings } from "../../src/base/records.ts";
import { OpenStackCloud } from "../../src/clouds/openstack/openstack-cloud.ts";
import { toFields } from "../../src/clouds/openstack/rules.ts";
import type { FirewallUser } from "../contract/firewall-contract.ts";
import type { VolumeUser } from "../contract/volume-contract.ts";
import type { Account, Json, Project, Service } from "./openstack.ts";

export const base = "debian@12";
export const patiently = { timeout: 120_000, interval: 500 };

export function credentialOf({ env }: Account): Credential {
  const { OS_USERNAME: username = "", OS_PASSWORD: password = "", OS_PROJECT_NAME: project = "" } = env;
  return { "auth-type": "userpass", username, password, "tenant-name": project, "domain-name": "Default" };
}

export function placeOf(account: Account, settings: Strings = {}, credential = credentialOf(account)): Place {
  const endpoint = account.env.OS_AUTH_URL ?? "";
  return { name: "lab", type: "openstack", settings: { endpoint, region: "RegionOne", ...settings }, credential };
}

export class OpenStackRig {
  readonly project: Project;
  readonly cloud: OpenStackCloud;
  /** The requests that the cloud has made. */
  readonly trace: string[] = [];

  constructor(project: Project) {
    this.project = project;
    this.cloud = new OpenStackCloud(placeOf(project), (line) => this.trace.push(line));
  }

  /** Makes one of Neutron's resources, as in `add("port", {...})`. */
  async add(kind: string, fields: object): Promise<Json> {
    const path = `/${kind.replaceAll("_", "-")}s`;
    return (await this.project.request("network", "POST", path, { [kind]: fields }))[kind];
  }

  all(kind: "ports" | "floatingips" | "networks" | "security-groups"): Promise<Json[]> {
    return this.project.list("network", `/${kind}`, kind.replace("-", "_"));
  }

  servers(): Promise<Json[]> {
    return this.project.list("compute", "/servers/detail", "servers");
  }

  async server(id: string | null): Promise<Json> {
    return (await this.project.request("compute", "GET", `/servers/${id}`)).server;
  }

  async networkId(name: string): Promise<string> {
    return (await this.all("networks")).find((network) => network.name === name).id;
  }

  /** Resolves to its id once it has left BUILD. */
  async addServer(fields: object): Promise<string> {
    const [[image], flavors, network] = await Promise.all([
      this.project.list("image", "/images?name=debian-12", "images"),
      this.project.list("compute", "/flavors", "flavors"),
      this.networkId("private"),
    ]);
    const flavorRef = flavors.find(({ name }) => name === "m1.small").id;
    const server = { name: "theirs", imageRef: image.id, flavorRef, networks: [{ uuid: network }], ...fields };
    const { id } = (await this.project.request("compute", "POST", "/servers", { server })).server;
    await expect.poll(async () => (await this.server(id)).status, patiently).not.toBe("BUILD");
    return id;
  }

  async removeServer(id: string | null): Promise<void> {
    await this.project.request("compute", "DELETE", `/servers/${id}`);
    await expect.poll(() => this.server(id).catch(({ status }) => status), patiently).toBe(404);
  }

  async #addToCinder(kind: "volume" | "snapshot", fields: object): Promise<string> {
    const { id } = (await this.project.request("volumev3", "POST", `/${kind}s`, { [kind]: fields }))[kind];
    const status = async () => (await this.project.request("volumev3", "GET", `/${kind}s/${id}`))[kind].status;
    await expect.poll(status, patiently).toBe("available");
    return id;
  }

  readonly firewallUser: FirewallUser = {
    addGroup: async (name) => (await this.add("security_group", { name })).id,
    addRule: async (group, rule) => (await this.add("security_group_rule", toFields(rule, group))).id,
    removeRule: (id) => this.project.request("network", "DELETE", `/security-group-rules/${id}`),
    removeGroup: (id) => this.project.request("network", "DELETE", `/security-groups/${id}`),
    setPortGroups: (id, groups) =>
      this.project.request("network", "PUT", `/ports/${id}`, { port: { security_groups: groups } }),
  };

  readonly volumeUser: Required<VolumeUser> = {
    addVolume: (name) => this.#addToCinder("volume", { name, size: 1 }),
    exists: async (name) => (await this.project.list("volumev3", "/volumes", "volumes")).some((v) => v.name === name),
    copy: async ({ id }, name) => {
      const { metadata, size } = (await this.project.request("volumev3", "GET", `/volumes/${id}`)).volume;
      await this.#addToCinder("volume", { name, size, source_volid: id, metadata });
    },
    snapshot: ({ id }) => this.#addToCinder("snapshot", { volume_id: id }),
  };

  /** Deletes all that a test can have left, but for networks. */
  async tearDown(): Promise<void> {
    const clear = async (service: Service, kind: string, isLeft = (_item: Json) => true): Promise<void> => {
      const left = async () => (await this.project.list(service, `/${kind}`, kind.replace("-", "_"))).filter(isLeft);
      const found = await left();
      await Promise.all(found.map(({ id }) => this.project.request(service, "DELETE", `/${kind}/${id}`)));
      if (found.length > 0 && service !== "network") await expect.poll(left, patiently).toEqual([]);
    };
    await Promise.all([clear("compute", "servers"), clear("volumev3", "snapshots"), clear("network", "floatingips")]);
    await Promise.all([
      clear("volumev3", "volumes"),
      clear("network", "ports", ({ device_owner }) => !device_owner.startsWith("network:")),
    ]);
    await clear("network", "security-groups", ({ name }) => name !== "default");
  }
}
