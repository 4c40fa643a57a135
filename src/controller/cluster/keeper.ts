/** Makes a controller of each machine that `enable-ha` added, and retires each member whose machine has gone. */
import { describeError, GrigriError } from "../../base/errors.ts";
import { backOff, type Cancel } from "../../base/ports.ts";
import { refOf } from "../../engine/effect.ts";
import type { MachineRow } from "../../model/entities.ts";
import type { Model, World } from "../../model/world.ts";
import type { Context } from "../context.ts";
import { notePlaces } from "../note.ts";
import type { Cluster } from "./port.ts";

const reviewEveryMs = 500;
const installRetry = { firstMs: 2000, capMs: 60_000 };

type Installation = { tries: number; againAt: number; words?: string };
const installations = new WeakMap<World, Map<string, Installation>>();

export function homeModel(world: World): Model | undefined {
  return world.model(world.tables.models.first("name", "controller")?.uuid ?? "");
}

/** None on a local controller. */
export function memberMachines(world: World): MachineRow[] {
  const machines = homeModel(world)?.machines.all() ?? [];
  return machines.filter(({ purpose }) => purpose === "controller" || purpose === "member");
}

/** What came of the latest try, and how many there have been. */
export function installationOn(world: World, machine: string): Readonly<Installation> | undefined {
  return installations.get(world)?.get(machine);
}

export function keepMembers(context: Context): Cancel {
  const { world, engine, ports } = context;
  const { cluster, clock, random } = ports;
  const model = homeModel(world);
  if (!cluster || !model || memberMachines(world).length === 0) return () => {};
  const begun = new Map<string, Installation>();
  installations.set(world, begun);

  const review = (): void => {
    cancel = clock.after(reviewEveryMs, review);
    if (model.row.teardown) return;
    const peers = cluster.peers();
    // A machine's row outlasts its instance, so such a member is no longer running. A failure is retried next time.
    for (const { id, name } of peers)
      if (id !== cluster.self && !model.machines.get(name)) cluster.retire(id).catch(() => {});
    for (const { id, life } of memberMachines(world)) {
      const earlier = begun.get(id) ?? { tries: 0, againAt: 0 };
      if (life !== "alive" || peers.some(({ name }) => name === id)) begun.delete(id);
      else if (engine.view(model).awaySince(id) === null && clock.steady() >= earlier.againAt) {
        begun.set(id, { ...earlier, againAt: Number.POSITIVE_INFINITY });
        const tries = earlier.tries + 1;
        void install(context, cluster, model, id)
          .catch(describeError)
          .then((words) => {
            begun.set(id, { tries, words, againAt: clock.steady() + backOff(tries, installRetry, random.fraction()) });
          });
      }
    }
  };
  let cancel = clock.after(0, review);
  return () => cancel();
}

/** Harmless if repeated. Resolves to the new controller's last words. */
async function install(context: Context, cluster: Cluster, model: Model, id: string): Promise<string> {
  const { state, engine } = context;
  const machine = model.machines.need(id);
  const ref = refOf(model.attempts.need(machine.instance ?? ""));
  const { hosting } = engine.observers.cloud(model.row.cloud);
  if (!hosting) throw new GrigriError("unsupported", `cloud "${model.cloud.name}" cannot hold a controller`);
  // From here on it may be the owner, so a teardown leaves it to the last.
  if (machine.purpose === "member") state.transact(() => model.machines.update(machine, { purpose: "controller" }));
  await state.durable();
  const { addresses } = await hosting.settle(ref, engine.view(model).apiPort);
  // It may be the only one left when a client needs the note.
  await notePlaces(context);
  const kit = cluster.kit({ mark: ref.mark, instanceId: ref.id, addresses });
  return String(await context.askAgent(model, id, "controller", kit)).slice(0, 1000);
}
