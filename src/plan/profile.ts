/** Keeps the LXD profiles of a machine's charms on its instance, and holds a unit's hooks until its own is there. */
import type { Instance, Profiles } from "../base/instances.ts";
import { own, same } from "../base/records.ts";
import type { AttemptRow, Delivery, UnitRow } from "../model/entities.ts";
import { profileOf, profilesFor, takesProfiles } from "../model/profiles.ts";
import type { Change, ModelView } from "../model/world.ts";
import { describeHook } from "./next-hook.ts";
import { type Sighting, waitToRetry } from "./sighting.ts";
import { act, instanceKey, type Key, keysOf, type Step, type View, type Wait, wait } from "./step.ts";

/** `pending` names the applications whose profile the instance has yet to gain, change or lose. */
export type ProfileAction = Readonly<{ do: "apply-profiles" | "record-profiles" } & AttemptRow["profiles"]>;

/** LXD keeps the device files of a change that it refused, and trips over them until the instance next starts. */
export function adviceOnRefusal(cause: string, instance: string): string {
  const mend = `mend the charm's lxd-profile.yaml and run "grigri refresh"`;
  if (!/Failed to create device .*: file exists/.test(cause)) return `${mend}, or remove the unit`;
  return `an earlier refusal left that file, and "grigri debug-log --replay" has its reason: ${mend} if need be, then restart ${instance} in LXD`;
}

/** Undefined when the instance has the profiles that it should, or when its other needs come first. */
export function planProfiles(view: View, attempt: AttemptRow, sighting: Sighting): Step | undefined {
  const { model } = view;
  const machine = model.machines.get(attempt.machine ?? "");
  // An instance that is going needs no change, and one that is kept goes on running its workloads.
  if (machine?.instance !== attempt.name || machine.life === "dying" || model.row.teardown) return undefined;
  if (!takesProfiles(model, machine)) return undefined;
  const asked = profilesFor(model, machine);
  const isRecorded = same(attempt.profiles, { asked, pending: [] });
  const working = view.awaySince(machine.id) === null;
  if (sighting.is !== "present") return working && !isRecorded && sighting.is === "unknown" ? sighting.wait : undefined;

  const pending = differences(sighting.instance, asked);
  if (pending.length === 0)
    return isRecorded ? undefined : act({ do: "record-profiles", asked, pending }, "it has its charms' LXD profiles");
  const calls = view.calls(instanceKey(attempt));
  // A different request owes nothing to the last one's failure.
  const hasFailed = calls.failed?.what === "apply-profiles" && same(attempt.profiles.asked, asked);
  const reasons = pending.map((name) => `${name} ${own(asked, name) ? "needs its" : "no longer needs an"} LXD profile`);
  const apply = act({ do: "apply-profiles", asked, pending }, reasons.join(", and "));
  const next = adviceOnRefusal(calls.failed?.cause ?? "", attempt.name);
  if (working) return (hasFailed && waitToRetry(view, calls, next)) || apply;
  // A bad profile may be what keeps it from starting.
  return !hasFailed && ["down", "stopped"].includes(sighting.instance.state) ? apply : undefined;
}

function differences({ profiles: has = {} }: Instance, wanted: Profiles): string[] {
  return Object.keys({ ...has, ...wanted }).filter((name) => !same(own(has, name), own(wanted, name)));
}

export function waitForProfile({ model }: View, unit: UnitRow, delivery: Delivery): Wait | undefined {
  const machine = model.machines.need(unit.machine);
  if (unit.life === "dying" || machine.life === "dying" || machine.instance === null) return undefined;
  if (!takesProfiles(model, machine)) return undefined;
  const attempt = model.attempts.need(machine.instance);
  const { asked, pending } = attempt.profiles;
  const { application } = unit;
  if (!pending.includes(application) && same(own(asked, application), profileOf(model, application))) return undefined;
  const reason = `${describeHook(delivery)} is due, but machine ${machine.id} has yet to take its charm's LXD profile`;
  return wait(reason, { on: instanceKey(attempt) });
}

export function wokenByProfiles(model: ModelView, change: Change): Key[] {
  const instancesOf = (unit: UnitRow): Key[] => model.attempts.where("machine", unit.machine).map(instanceKey);
  const unitKeys = (units: readonly UnitRow[]): Key[] =>
    keysOf(
      "unit",
      units.map(({ name }) => name),
    );
  if (change.table === "units" && !(change.before && change.after)) {
    const unit = change.after ?? change.before;
    return unit ? instancesOf(unit) : [];
  }
  if (change.table === "applications" && change.before?.charm !== change.after?.charm) {
    const units = model.units.where("application", change.key);
    return [...units.flatMap(instancesOf), ...unitKeys(units)];
  }
  if (change.table === "attempts" && change.after?.machine && change.before?.profiles !== change.after.profiles)
    return unitKeys(model.units.where("machine", change.after.machine));
  return [];
}
