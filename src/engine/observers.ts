/** Watches each cloud's instances and volumes, each host's containers and each model's firewall, and wakes the keys that a read concerns. */

import { parseDuration } from "../base/duration.ts";
import type { Instance } from "../base/instances.ts";
import { hostOf } from "../base/names.ts";
import type { Clock } from "../base/ports.ts";
import { same } from "../base/records.ts";
import type { Cloud } from "../clouds/cloud.ts";
import { containersOn } from "../model/containers.ts";
import type { CloudRow } from "../model/entities.ts";
import { setting } from "../model/model-config.ts";
import type { Model, World } from "../model/world.ts";
import { modelKey } from "../plan/model.ts";
import { type FoundFirewall, type FoundVolumes, type Key, keysOf, machineOfKey, type Watch } from "../plan/step.ts";
import { firewallKeys, keysInContainers, wokenByInstance } from "../plan/wake.ts";
import type { Loop } from "./loop.ts";
import { Poller, type PollerPorts } from "./poller.ts";
import { type InstanceReading, readFirewall, readInstances, readVolumes } from "./readings.ts";

const idlePollMs = 30_000;
/** Every create asks for a list. With this much rest for each instance listed, lists take a fixed share of the time. */
const restPerInstanceMs = 1;

export interface ObserverPorts {
  readonly clock: Clock;
  openCloud(cloud: CloudRow): Cloud;
  /** The LXD of an enrolled machine. A client's engine has none. */
  openHost?(model: Model, machine: string): Cloud;
}

/** Where a key's instance runs. */
export type Source = Readonly<{ cloud: Cloud; instances: Poller<InstanceReading> }>;

/** Each watch begins when it is first asked for. */
export class Observers {
  /** Of the latest read to have begun. */
  serial = 0;

  readonly #world: World;
  readonly #loop: Loop;
  readonly #ports: ObserverPorts;
  readonly #clouds = new Map<string, Cloud>();
  readonly #instances = new Map<string, Poller<InstanceReading>>();
  readonly #volumes = new Map<string, Poller<FoundVolumes>>();
  readonly #firewalls = new Map<string, Poller<FoundFirewall>>();
  /** By model and host. */
  readonly #hosts = new Map<string, Cloud>();
  readonly #containers = new Map<string, Poller<InstanceReading>>();
  #stopped = false;

  constructor(world: World, loop: Loop, ports: ObserverPorts) {
    this.#world = world;
    this.#loop = loop;
    this.#ports = ports;
  }

  cloud(id: string): Cloud {
    const cloud = this.#clouds.get(id) ?? this.#ports.openCloud(this.#world.tables.clouds.need(id));
    this.#clouds.set(id, cloud);
    return cloud;
  }

  instances(cloud: string): Poller<InstanceReading> {
    return (
      this.#instances.get(cloud) ??
      this.#begin(this.#instances, cloud, {
        read: (previous) => this.#readInstances(this.cloud(cloud), previous),
        idleMs: () => idlePollMs,
        leastRestMs: ({ instances }) => instances.size * restPerInstanceMs,
        watched: () => this.#isWatched(cloud, "cloud") || this.#isWatched(cloud, "slot"),
        observed: (previous) => this.#observedInstances(cloud, previous),
      })
    );
  }

  sourceOf(model: Model, machine: string): Source {
    const { uuid, cloud: place } = model.row;
    const host = hostOf(machine);
    const { openHost } = this.#ports;
    if (host === undefined || !openHost || !model.machines.get(host)?.instance)
      return { cloud: this.cloud(place), instances: this.instances(place) };
    const id = `${uuid} ${host}`;
    const cloud = this.#hosts.get(id) ?? openHost(model, host);
    this.#hosts.set(id, cloud);
    const instances =
      this.#containers.get(id) ??
      this.#begin(this.#containers, id, {
        read: (previous) => this.#readInstances(cloud, previous),
        idleMs: () => idlePollMs,
        watched: () => this.#isAwaited(model, "cloud", host),
        observed: () => this.#loop.wake(uuid, keysInContainers(model, host)),
      });
    return { cloud, instances };
  }

  /** Its agent is back, so its LXD can be read again. */
  hurryHost({ row }: Model, host: string): void {
    this.#containers.get(`${row.uuid} ${host}`)?.hurry();
  }

  /** Ends the watch on a machine's LXD, if it has no containers left, or has another instance now. */
  reviewHost(model: Model, host: string, hasMoved: boolean): void {
    const id = `${model.row.uuid} ${host}`;
    if (!this.#hosts.has(id) || (!hasMoved && containersOn(model, host).length > 0)) return;
    this.#hosts.delete(id);
    end(this.#containers, id);
  }

  volumes(cloud: string): Poller<FoundVolumes> {
    return (
      this.#volumes.get(cloud) ??
      this.#begin(this.#volumes, cloud, {
        read: () => readVolumes(this.cloud(cloud), this.#world.controller.uuid),
        idleMs: () => idlePollMs,
        watched: () => this.#isWatched(cloud, "volumes"),
        observed: () => {
          for (const model of this.modelsOn(cloud))
            this.#wake(model, "volumes", keysOf("volume", model.volumes.keys()));
        },
      })
    );
  }

  firewall(model: Model): Poller<FoundFirewall> {
    const { uuid, cloud } = model.row;
    const { clock } = this.#ports;
    return (
      this.#firewalls.get(uuid) ??
      this.#begin(this.#firewalls, uuid, {
        read: (previous) =>
          readFirewall(this.cloud(cloud), this.#world.controller.uuid, model, { now: clock.now(), previous }),
        idleMs: () => parseDuration(setting(model.row, "firewall-check-interval")) / 2,
        watched: () => this.#loop.waiting(uuid, "firewall").size > 0,
        observed: () => this.#wake(model, "firewall", firewallKeys(model)),
      })
    );
  }

  of(model: Model, watch: Watch, key: Key): Pick<Poller<unknown>, "hurry"> {
    if (watch === "firewall") return this.firewall(model);
    return watch === "volumes"
      ? this.volumes(model.row.cloud)
      : this.sourceOf(model, machineOfKey(model, key)).instances;
  }

  /** Reads again whatever is being watched for this model. */
  hurry({ row }: Model): void {
    for (const poller of [this.instances(row.cloud), this.#volumes.get(row.cloud), this.#firewalls.get(row.uuid)])
      poller?.hurry();
  }

  hurryFirewalls(): void {
    for (const poller of this.#firewalls.values()) poller.hurry();
  }

  modelsOn(cloud: string): Model[] {
    return this.#world.tables.models.where("cloud", cloud).flatMap(({ uuid }) => this.#world.model(uuid) ?? []);
  }

  /** A cloud's address or credential has changed, or the cloud is no longer used. */
  reopen(cloud: string): void {
    const wasOpen = this.#clouds.delete(cloud);
    if (!this.#world.tables.clouds.get(cloud)) for (const each of [this.#instances, this.#volumes]) end(each, cloud);
    else if (wasOpen) for (const model of this.modelsOn(cloud)) this.hurry(model);
  }

  forgetModel(uuid: string): void {
    end(this.#firewalls, uuid);
    for (const id of this.#hosts.keys()) if (id.startsWith(uuid) && this.#hosts.delete(id)) end(this.#containers, id);
  }

  stop(): void {
    this.#stopped = true;
    for (const each of [this.#instances, this.#containers, this.#volumes, this.#firewalls])
      for (const poller of each.values()) poller.stop();
  }

  #begin<Found>(
    pollers: Map<string, Poller<Found>>,
    id: string,
    how: Omit<PollerPorts<Found>, "clock" | "nextSerial">,
  ): Poller<Found> {
    const poller = new Poller({ ...how, clock: this.#ports.clock, nextSerial: () => ++this.serial });
    if (this.#stopped) poller.stop();
    pollers.set(id, poller);
    return poller;
  }

  #isWatched(cloud: string, watch: Watch): boolean {
    return this.modelsOn(cloud).some((model) => this.#isAwaited(model, watch, undefined));
  }

  /** Without a host, the cloud itself. */
  #isAwaited(model: Model, watch: Watch, host: string | undefined): boolean {
    for (const key of this.#loop.waiting(model.row.uuid, watch).values())
      if (hostOf(machineOfKey(model, key)) === host) return true;
    return false;
  }

  #readInstances(cloud: Cloud, previous: InstanceReading | undefined): Promise<InstanceReading> {
    return readInstances(cloud, this.#world.controller.uuid, { now: this.#ports.clock.steady(), previous });
  }

  #wake({ row }: Model, watch: Watch, keys: Iterable<Key>): void {
    this.#loop.wake(row.uuid, [
      ...keys,
      ...this.#loop.waiting(row.uuid, watch).values(),
      ...(row.teardown ? [modelKey] : []),
    ]);
  }

  #observedInstances(cloud: string, previous: InstanceReading | undefined): void {
    const { list } = this.instances(cloud);
    const woken = (model: Model, name: string): Key[] => {
      const attempt = model.attempts.get(name);
      return attempt ? wokenByInstance(model, name, attempt.mark.machine) : [modelKey];
    };
    for (const { name, mark } of list && previous ? differences(previous, list) : []) {
      const model = mark && this.#world.model(mark.model);
      if (model) this.#loop.wake(model.row.uuid, woken(model, name));
    }
    for (const model of this.modelsOn(cloud)) {
      const waiting = [...this.#loop.waiting(model.row.uuid, "cloud").values()].filter(
        ({ kind }) => kind === "instance",
      );
      // When reads begin to fail, nothing is known any more. After that gap, anything may have changed.
      const names = !list !== !previous ? [...model.attempts.keys(), ""] : waiting.map(({ name }) => name);
      this.#wake(
        model,
        "cloud",
        names.flatMap((name) => woken(model, name)),
      );
      this.#loop.offerSlot(model.row.uuid);
    }
  }
}

/** Both sides of each instance that has come, gone or changed. */
function differences(before: InstanceReading, after: InstanceReading): Instance[] {
  const changed: Instance[] = [];
  for (const instance of after.instances.values()) {
    const was = before.instances.get(instance.name);
    if (!same(instance, was)) changed.push(instance, ...(was ? [was] : []));
  }
  for (const was of before.instances.values()) if (!after.instances.has(was.name)) changed.push(was);
  return changed;
}

function end(pollers: Map<string, { stop(): void }>, id: string): void {
  pollers.get(id)?.stop();
  pollers.delete(id);
}
