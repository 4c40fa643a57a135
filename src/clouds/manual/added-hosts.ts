import { asGrigriError, describeError, GrigriError } from "../../base/errors.ts";
import type { CloudFacts, Instance } from "../../base/instances.ts";
import type { InstanceRef } from "../cloud.ts";
import type { Host } from "./host.ts";
import { HostsCloud, instancesOn } from "./hosts-cloud.ts";

/** The hosts that users have added to a controller's models, for a client's sweep. */
export class AddedHosts extends HostsCloud {
  readonly #hosts: readonly Host[];
  /** By instance name, from the lists so far. */
  readonly #found = new Map<string, Host>();

  constructor(hosts: readonly Host[]) {
    super();
    this.#hosts = hosts;
  }

  async describe(): Promise<CloudFacts> {
    const none = { bases: null, constraints: [], zones: [] };
    return { ...none, identity: "added hosts", architecture: "amd64", machines: "given", isolated: true };
  }

  /** A host that cannot be read is listed as unknown, so that it does not keep the others from being swept. */
  async list(controller: string): Promise<Instance[]> {
    const on = async (host: Host): Promise<Instance[]> => {
      try {
        const instances = instancesOn(host, await host.look(), controller);
        for (const { name } of instances) this.#found.set(name, host);
        return instances;
      } catch (error) {
        const unknown = { id: null, name: host.name, displayName: host.name, mark: null, addresses: [] };
        return [{ ...unknown, state: "unknown", fault: describeError(error), advice: asGrigriError(error).hint ?? "" }];
      }
    };
    return (await Promise.all(this.#hosts.map(on))).flat();
  }

  async create(): Promise<Instance> {
    throw new GrigriError("cloud-refused", "this cloud makes no machines", {
      hint: "add one that you have: grigri add-machine ssh:USER@HOST",
    });
  }

  protected async hostOf({ mark }: InstanceRef): Promise<Host | undefined> {
    if (this.#found.has(mark.name)) return this.#found.get(mark.name);
    const unknown = (await this.list(mark.controller)).find((instance) => instance.state === "unknown");
    if (this.#found.has(mark.name) || !unknown) return this.#found.get(mark.name);
    throw new GrigriError("unreachable", `cannot tell whether ${unknown.name} is ${mark.name}`, {
      detail: unknown.fault,
    });
  }
}
