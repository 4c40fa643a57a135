/** Gives the planners a dying model for each mark that a sweep finds, and says when none is left. */
import type { Place } from "../base/cloud-definition.ts";
import type { Group } from "../base/firewall.ts";
import type { CloudFacts, Instance } from "../base/instances.ts";
import { addMachine, condemn, recordStray } from "../model/machines.ts";
import { addModel, destroyModel } from "../model/models.ts";
import type { StorageFate } from "../model/storage-rows.ts";
import type { Reason } from "../plan/explain.ts";
import { isOurGroup } from "../plan/group.ts";
import { failuresToReport, isOurs } from "../plan/sighting.ts";
import type { Stray } from "../plan/step.ts";
import { isOurVolume } from "../plan/volume.ts";
import type { ClientEngine, ClientPorts } from "./client-engine.ts";
import { Poller } from "./poller.ts";

export function isController(instance: Instance): instance is Stray {
  return isOurs(instance) && instance.mark.role === "controller";
}

export class Sweeper {
  readonly #client: ClientEngine;
  readonly #places: readonly Place[];
  readonly #startedAt: number;
  readonly #storage: StorageFate | undefined;
  /** By place. No model watches the groups of models that are not known yet. */
  readonly #groups: readonly (Poller<{ groups: readonly Group[] }> | undefined)[];
  readonly #copies = new Set<string>();
  #controllersGo = false;

  constructor(client: ClientEngine, ports: ClientPorts, places: readonly Place[], storage: StorageFate | undefined) {
    this.#client = client;
    this.#places = places;
    this.#storage = storage;
    this.#startedAt = ports.clock.steady();
    const { observers } = client.engine;
    this.#groups = places.map((_, index) => {
      const { firewall } = observers.cloud(String(index));
      const read = async (): Promise<{ groups: Group[] }> => ({
        groups: (await firewall?.groups(this.#controller)) ?? [],
      });
      const pace = { nextSerial: () => ++observers.serial, idleMs: () => 1000, watched: () => true, observed() {} };
      return this.#factsOf(String(index)).firewall && new Poller({ ...pace, clock: ports.clock, read });
    });
  }

  get #controller(): string {
    return this.#client.state.world.controller.uuid;
  }

  #factsOf(cloud: string): CloudFacts {
    return this.#client.state.world.tables.clouds.need(cloud).facts;
  }

  stop(): void {
    for (const poller of this.#groups) poller?.stop();
  }

  /** Enters what the clouds list, and says what is awaited beyond the models' own waits. Null once nothing is. */
  pending(): Reason[] | null {
    const { engine, state } = this.#client;
    const reasons = this.#places.flatMap((place, index) => this.#survey(String(index), place));
    const working = state.world
      .models()
      .some(({ row }) => !row.isController || engine.loop.isBusy(row.uuid) || engine.loop.waiting(row.uuid).size > 0);
    return working || reasons.length > 0 ? reasons : null;
  }

  condemnControllers(): void {
    const { state } = this.#client;
    this.#controllersGo = true;
    state.transact(() => {
      for (const model of state.world.models()) {
        for (const attempt of model.attempts.all())
          if (!attempt.fate) condemn(model, attempt, { kind: "remove", reason: "all else is gone" });
        model.machines.clear();
      }
    });
  }

  notes(): string[] {
    const reported = this.#client.state.world.tables.reports.all().flatMap((report) => report.notes);
    return [...reported, ...this.#copies];
  }

  #survey(cloud: string, place: Place): Reason[] {
    const { observers } = this.#client.engine;
    const { settleMs } = observers.cloud(cloud);
    const subject = `cloud "${place.name}"`;
    const instances = observers.instances(cloud);
    const volumes = this.#factsOf(cloud).volumes && observers.volumes(cloud);
    const groups = this.#groups[Number(cloud)];
    const reasons: Reason[] = [];
    for (const poller of [instances, volumes, groups]) {
      if (!poller || (poller.list && poller.list.startedAt >= this.#startedAt + settleMs)) continue;
      const reason = poller.list ? "waiting for earlier calls to land" : (poller.error ?? "reading it");
      const trouble = poller.failures >= failuresToReport ? "stuck" : undefined;
      if (!reasons.some((each) => each.reason === reason)) reasons.push({ subject, reason, trouble });
      if (poller.list) poller.attend();
    }
    // Until the instances are known, a controller's model could be taken for one that has lost its controller.
    if (!instances.list) return reasons;

    const copy = (name: string, of: string): void =>
      void this.#copies.add(`${name} is a copy of one of our ${of}, and was left alone`);
    const listed = [...instances.list.instances.values()];
    // A controller's instance is entered first, so that its model's teardown does not take it for a stray.
    for (const instance of [...listed.filter(isController), ...listed]) {
      if (isOurs(instance)) this.#enter(cloud, instance.mark.model, instance);
      else if (instance.mark) copy(instance.name, "instances");
      else {
        const trouble = instance.state === "busy" ? undefined : "stuck";
        const reason = `${instance.name} may be ours, but its mark cannot be read${instance.fault ? `: ${instance.fault}` : ""}`;
        reasons.push({ subject, reason, trouble, next: instance.advice });
        instances.attend();
      }
    }
    for (const volume of [...(volumes?.list?.volumes.values() ?? [])].flat()) {
      if (isOurVolume(volume)) this.#enter(cloud, volume.mark.model);
      else copy(volume.name, "volumes");
    }
    for (const group of groups?.list?.groups.filter(({ mark }) => mark?.controller === this.#controller) ?? []) {
      if (isOurGroup(group)) this.#enter(cloud, group.mark.model);
      else copy(group.name, "security groups");
    }
    return reasons;
  }

  #enter(cloud: string, uuid: string, instance?: Stray): void {
    const { state } = this.#client;
    const { world } = state;
    const known = world.model(uuid);
    const isHome = instance !== undefined && isController(instance);
    const spared = isHome && !this.#controllersGo;
    if (known && (!instance || known.attempts.get(instance.name))) return;
    state.transact((at) => {
      const name = isHome ? "controller" : uuid.slice(-6);
      // A sweep knows nothing of what the firewall should be, so it must never add to it.
      const config = { "firewall-mode": "none" };
      const model = known ?? addModel(world, { uuid, name, owner: "admin", cloud, isController: isHome, config }, at);
      if (spared) {
        const { id } = addMachine(model, { id: instance.name, base: "", constraints: "", purpose: "controller" }, at);
        recordStray(model, instance, { machine: id });
      } else if (instance) {
        // The model's teardown would find these too, but one at a time, and only once the cloud had settled.
        recordStray(model, instance, { fate: { kind: "remove", reason: "it carries the controller's mark" } });
      }
      destroyModel(model, { force: true, abandon: false, storage: this.#storage }, at);
    });
  }
}
