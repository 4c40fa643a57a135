/** The LXD cloud once more, on a machine of the model. See docs/containers.md. */
import { asGrigriError, GrigriError, hasCode } from "../../base/errors.ts";
import type { Capacity, CloudFacts, Instance, Mark, Profiles } from "../../base/instances.ts";
import type { Strings } from "../../base/records.ts";
import type { Resolver } from "../../host/lxd-errand.ts";
import type { Cloud, InstanceRef, InstanceSpec, Scope } from "../cloud.ts";
import type { ContainerHost } from "../container-host.ts";
import { Api } from "./api.ts";
import { Instances } from "./instances.ts";
import type { LxdSpec } from "./launch.ts";
import { checkEmpty, LxdCloud } from "./lxd-cloud.ts";
import { NoLxd, Relay } from "./relay.ts";
import { isTrue, jujuArchitecture } from "./server.ts";
import { type SetUp, setUp } from "./set-up.ts";

const defaultSnapChannel = "5.0/stable";
/** A container goes by the setting of the same name with `container-` in front. */
const imageKeys = ["image-stream", "image-metadata-url", "image-metadata-defaults-disabled"];

export function openHostLxd(host: ContainerHost): Cloud {
  return new HostLxd(host);
}

class HostLxd implements Cloud {
  readonly settleMs: number;
  readonly #host: ContainerHost;
  readonly #relay: Relay;
  readonly #api: Api;
  readonly #lxd: LxdCloud;
  #setUps: Promise<unknown> = Promise.resolve();

  constructor(host: ContainerHost) {
    this.#host = host;
    this.#relay = new Relay(host);
    this.#api = new Api(this.#relay, "default");
    this.#lxd = new LxdCloud({ name: host.name, type: "lxd", settings: {}, credential: null }, undefined, this.#relay);
    this.settleMs = this.#lxd.settleMs;
  }

  async describe(): Promise<CloudFacts> {
    const bridgesContainers = this.#host.devices() !== undefined;
    return {
      identity: `lxd:${this.#host.instance.mark.name}`,
      bases: null,
      architecture: jujuArchitecture((await this.#relay.measure()).architecture),
      constraints: ["arch", "cores", "mem", "root-disk", ...(bridgesContainers ? ["spaces"] : [])],
      zones: [],
      isolated: true,
      takesProfiles: true,
    };
  }

  async capacity(): Promise<Capacity> {
    const { cores, memory, freeMemory } = await this.#relay.measure();
    return { cores, memory, freeMemory };
  }

  async list(controller: string): Promise<Instance[]> {
    const [containers = [], devices = []] = await Promise.all([
      this.#lxd.list(controller).catch(unlessNoLxd),
      this.#host.devices()?.list(this.#host.instance),
    ]);
    // The same LXD may be a model's cloud too, whose instances would look like strays here.
    const listed = containers.filter(({ mark }) => !mark || this.#isGuest(mark));
    for (const mark of devices) {
      const { name } = mark;
      if (mark.controller !== controller || !this.#isGuest(mark) || listed.some((each) => each.name === name)) continue;
      // A released container keeps its address, for as long as it or its host lasts.
      if (!(await this.#exists(name))) listed.push({ id: null, name, mark, state: "parts", addresses: [] });
    }
    return listed;
  }

  async create(asked: InstanceSpec): Promise<Instance> {
    const { mark, constraints } = asked;
    const settings = { ...this.#host.settings(), ...asked.settings };
    const managesNetwork = !isTrue(settings["disable-network-management"]);
    const mayBridge = managesNetwork && settings["container-networking-method"] !== "local";
    const devices = mayBridge ? this.#host.devices() : undefined;
    const resolver = await this.#provide({ needsBridge: managesNetwork && !devices, settings }).catch((cause) => {
      const { message, detail, hint } = asGrigriError(cause);
      throw new GrigriError("cloud-refused", `cannot create ${mark.name}: ${message}`, { cause, detail, hint });
    });
    const spec = forContainer(asked, settings);
    if (!devices) return this.#lxd.create(spec);

    const spaces = (constraints.spaces ?? []).filter((space) => !space.startsWith("^"));
    const links = await devices.register(this.#host.instance, mark, spaces);
    try {
      return await this.#lxd.create({ ...spec, bridging: { links, resolver } });
    } catch (error) {
      if (!hasCode(error, "cloud-refused")) throw error;
      // A refusal promises that nothing is left.
      await devices.remove(this.#host.instance, mark).catch(() => {
        throw new GrigriError("cloud-failed", error.message, error);
      });
      throw error;
    }
  }

  start(ref: InstanceRef): Promise<void> {
    return this.#lxd.start(ref);
  }

  stop(ref: InstanceRef): Promise<void> {
    return this.#lxd.stop(ref).catch(unlessNoLxd);
  }

  async remove(ref: InstanceRef): Promise<void> {
    // In this order, no address is handed out again while a container still has it.
    await this.#lxd.remove(ref).catch(unlessNoLxd);
    await this.#host.devices()?.remove(this.#host.instance, ref.mark);
  }

  async release(ref: InstanceRef): Promise<void> {
    if (await this.#exists(ref.mark.name)) await this.#lxd.release(ref);
    else await this.remove(ref);
  }

  setProfiles(ref: InstanceRef, profiles: Profiles): Promise<string[]> {
    return this.#lxd.setProfiles(ref, profiles);
  }

  bootLog(ref: InstanceRef): Promise<string> {
    return this.#lxd.bootLog(ref);
  }

  evidence(ref: InstanceRef): Promise<Strings> {
    return this.#lxd.evidence(ref);
  }

  readFile(ref: InstanceRef, path: string): Promise<string | undefined> {
    return this.#lxd.readFile(ref, path);
  }

  /** LXD, its pool and its bridge stay: they go with the host, and others may have come to use them. */
  async removeShared(scope: Scope): Promise<void> {
    checkEmpty(this.#host.name, await this.list(scope.controller), scope);
  }

  #isGuest({ model, machine }: Mark): boolean {
    const own = this.#host.instance.mark;
    return model === own.model && machine.startsWith(`${own.machine}/`);
  }

  async #exists(name: string): Promise<boolean> {
    return (await new Instances(this.#api).find(name).catch(unlessNoLxd)) !== undefined;
  }

  async #provide(how: SetUp): Promise<Resolver> {
    const resolver = await this.#relay.provide(how.settings["lxd-snap-channel"] || defaultSnapChannel);
    // Two at once would both find no pool.
    const done = this.#setUps.then(() => setUp(this.#api, how));
    this.#setUps = done.catch(() => undefined);
    await done;
    return resolver;
  }
}

/** The other constraints, such as a flavor, a zone or an image's id, are in the terms of the host's cloud. */
function forContainer({ mark, base, constraints, profiles, seed, script }: InstanceSpec, settings: Strings): LxdSpec {
  const { arch, cores, mem, "root-disk": size } = constraints;
  return {
    ...{ mark, base, profiles, seed, script },
    constraints: { arch, cores, mem, "root-disk": size },
    settings: { ...settings, ...Object.fromEntries(imageKeys.map((key) => [key, settings[`container-${key}`] ?? ""])) },
  };
}

function unlessNoLxd(error: unknown): undefined {
  if (error instanceof NoLxd) return undefined;
  throw error;
}
