/**
 * Removes all that carries a controller's mark, with no controller and no records: the marks are the record, so an
 * interrupted sweep is finished by another. Each model found is torn down by the planners that a controller uses.
 */
import type { Place } from "../base/cloud-definition.ts";
import { describeError } from "../base/errors.ts";
import type { CloudFacts, Instance } from "../base/instances.ts";
import { sleep } from "../base/ports.ts";
import { addMachine, condemn, recordStray } from "../model/machines.ts";
import { addModel, destroyModel } from "../model/models.ts";
import type { Reason } from "../plan/explain.ts";
import { failuresToReport, isOurs } from "../plan/sighting.ts";
import type { Stray } from "../plan/step.ts";
import { ClientEngine, type ClientPorts } from "./client-engine.ts";
import type { Journal } from "./journal.ts";

const retryMs = 1000;

export interface SweepOptions extends ClientPorts {
  readonly controller: string;
  readonly places: readonly Place[];
  /** Stop the controller and sweep the rest, but leave its instance. */
  readonly keepController?: boolean | undefined;
}

export type Swept = Readonly<{ leftovers: readonly Reason[]; notes: readonly string[] }>;

const forgetful: Journal = { load: async () => [], commit: async () => {}, close() {} };

/** A sweep makes nothing, so it has no use for what a cloud can do. */
const noFacts: CloudFacts = { identity: "", bases: null, architecture: "", constraints: [], zones: [], isolated: true };

export async function sweep(options: SweepOptions): Promise<Swept> {
  const { controller } = options;
  const leftovers: Reason[] = [];
  const places: Place[] = [];
  for (const place of options.places) {
    const failure = await insist(options, place, "stopping any controller there", () =>
      stopControllers(options, place),
    );
    if (failure) leftovers.push(failure);
    else places.push(place);
  }
  // Opened only now, so that the clouds' settling times count from when nothing more could be asked of them.
  const client = await ClientEngine.open(
    options,
    forgetful,
    controller,
    places.map((place) => ({ place, facts: noFacts })),
  );
  const sweeper = new Sweeper(client, options, places);
  try {
    leftovers.push(...(await client.until(() => sweeper.pending())));
    if (leftovers.length > 0 || options.keepController) return { leftovers, notes: sweeper.notes() };
    sweeper.condemnControllers();
    leftovers.push(...(await client.until(() => sweeper.pending())));
  } finally {
    await client.stop();
  }
  for (const place of leftovers.length === 0 ? places : []) {
    const failure = await insist(options, place, "removing what the machines shared", () =>
      options.openCloud(place).removeShared({ controller }),
    );
    if (failure) leftovers.push(failure);
  }
  return { leftovers, notes: sweeper.notes() };
}

function isController(instance: Instance): instance is Stray {
  return isOurs(instance) && instance.mark.role === "controller";
}

async function stopControllers({ openCloud, controller }: SweepOptions, place: Place): Promise<void> {
  const cloud = openCloud(place);
  for (const instance of await cloud.list(controller)) {
    if (isController(instance) && instance.mark.controller === controller && instance.state === "running")
      await cloud.stop(instance);
  }
}

/** Tries a few times, and resolves to the last failure if none succeeds. */
async function insist(
  options: SweepOptions,
  place: Place,
  doing: string,
  call: () => Promise<void>,
): Promise<Reason | undefined> {
  const subject = `cloud "${place.name}"`;
  options.progress([{ subject, reason: doing }]);
  for (let tries = 1; ; tries++) {
    try {
      await call();
      return undefined;
    } catch (error) {
      const failure = {
        subject,
        reason: `${doing} failed: ${describeError(error)}`,
        next: "check the cloud and its credential",
      };
      if (tries === failuresToReport) return failure;
      options.progress([failure]);
      await sleep(options.clock, retryMs);
    }
  }
}

class Sweeper {
  readonly #client: ClientEngine;
  readonly #places: readonly Place[];
  readonly #startedAt: number;
  readonly #copies = new Set<string>();
  #controllersGo = false;

  constructor(client: ClientEngine, ports: ClientPorts, places: readonly Place[]) {
    this.#client = client;
    this.#places = places;
    this.#startedAt = ports.clock.steady();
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
    return [
      ...reported,
      ...[...this.#copies].map((name) => `${name} is a copy of one of our instances, and was left alone`),
    ];
  }

  #survey(cloud: string, place: Place): Reason[] {
    const observer = this.#client.engine.observer(cloud);
    const { list, error, failures } = observer;
    const subject = `cloud "${place.name}"`;
    if (!list)
      return [{ subject, reason: error ?? "reading it", trouble: failures >= failuresToReport ? "stuck" : undefined }];
    const reasons: Reason[] = [];
    const instances = [...list.instances.values()];
    // A controller's instance is entered first, so that its model's teardown does not take it for a stray.
    for (const instance of [...instances.filter(isController), ...instances]) {
      if (isOurs(instance)) this.#enter(cloud, instance);
      else if (instance.mark) this.#copies.add(instance.name);
      else {
        const trouble = instance.state === "busy" ? undefined : "stuck";
        reasons.push({ subject, reason: `${instance.name} may be ours, but its mark cannot be read`, trouble });
      }
    }
    if (list.startedAt < this.#startedAt + observer.cloud.settleMs)
      reasons.push({ subject, reason: "waiting for earlier calls to land" });
    if (reasons.length > 0) observer.attend();
    return reasons;
  }

  #enter(cloud: string, instance: Stray): void {
    const { state } = this.#client;
    const { world } = state;
    const uuid = instance.mark.model;
    const known = world.model(uuid);
    const spared = isController(instance) && !this.#controllersGo;
    if (known?.attempts.get(instance.name)) return;
    state.transact((at) => {
      const row = {
        uuid,
        name: isController(instance) ? "controller" : uuid.slice(-6),
        owner: "admin",
        cloud,
        isController: isController(instance),
        config: {},
      };
      const model = known ?? addModel(world, row, at);
      if (spared) {
        const { id } = addMachine(model, { id: instance.name, base: "", constraints: "", purpose: "controller" }, at);
        recordStray(model, instance, { machine: id });
      } else {
        // The model's teardown would find these too, but one at a time, and only once the cloud had settled.
        recordStray(model, instance, { fate: { kind: "remove", reason: "it carries the controller's mark" } });
      }
      destroyModel(model, { force: true, abandon: false }, at);
    });
  }
}
