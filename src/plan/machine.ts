/** A machine wants exactly one instance, and goes only after its units and its instances have. */

import { formatDuration } from "../base/duration.ts";
import { hostOf } from "../base/names.ts";
import { parseConstraints } from "../charm/constraints.ts";
import { containersOn } from "../model/containers.ts";
import type { AttemptRow, MachineRow } from "../model/entities.ts";
import { baseline, hasFirewall } from "../model/firewall.ts";
import { destinationOf, fateOfInstance, isOnCloud } from "../model/machines.ts";
import { planHostRemoval } from "./added-host.ts";
import { waitForSlot } from "./admission.ts";
import { groupKey } from "./group.ts";
import { planPortGroups } from "./port-groups.ts";
import { evidence, evidenceIn, failuresToReport, waitForHost } from "./sighting.ts";
import { act, deadline, instanceKey, type Key, rest, type Step, type View, type Wait, wait } from "./step.ts";
import { planVolume, volumeKey } from "./volume.ts";

export function planMachine(view: View, machine: MachineRow): Step {
  if (machine.life === "dying") return planRemoval(view, machine);
  if (machine.purpose === "controller" && view.model.row.teardown) return rest;
  const attempt = view.model.attempts.first("machine", machine.id);
  if (!attempt) return planLaunch(view, machine);
  const on = instanceKey(attempt);
  if (machine.instance === null) return wait("its instance is not up yet", { on });
  return view.awaySince(machine.id) === null ? rest : wait("its agent is not connected", { on });
}

function planLaunch(view: View, machine: MachineRow): Step {
  const { failure, id, tries } = machine;
  if (failure) {
    const next = `run "grigri retry-provisioning ${id}" to try now`;
    if (failure.retryMs === null) return wait(failure.cause, { trouble: "stuck", next });
    const until = deadline(view, failure.retryMs, failure.failedAt);
    const reason = `${failure.cause} (attempt ${tries}; next try in ${formatDuration(until - view.now)})`;
    const trouble = failure.count >= failuresToReport ? "stuck" : undefined;
    if (view.now < until) return wait(reason, { until, next, trouble });
  }
  // The one that failed may be the only one that fits, or hold the last of a quota.
  const isInTheWay = (attempt: AttemptRow): boolean =>
    attempt.listed && attempt.fate?.kind === "remove" && view.calls(instanceKey(attempt)).failed?.what !== "delete";
  const isScarce =
    machine.purpose === "bootstrap" || (isOnCloud(machine) && view.model.cloud.facts.machines === "named");
  const earlier = isScarce && view.model.attempts.where("origin", id).find(isInTheWay);
  if (earlier) return wait(`instance ${earlier.name} has to go first`, { on: instanceKey(earlier), watch: "cloud" });
  const host = hostOf(id);
  if (host !== undefined && view.awaySince(host) !== null) return waitForHost(view, host);
  if (host === undefined && hasFirewall(view.model) && !view.model.groups.get(baseline)?.complete)
    return wait("the model's security group is not ready", { on: groupKey(baseline) });
  // A cloud that cannot be read cannot be checked afterwards either, and may not be the one that we pinned.
  const listing = evidence(view, { kind: "machine", name: id });
  if ("is" in listing) return listing;
  const reason = failure ? `attempt ${tries} failed: ${failure.cause}` : "it has no instance";
  return waitForSlot(view, id, "boot") ?? act({ do: "launch", zone: chooseZone(view, machine) }, reason);
}

/** Spreads machines over the zones, and moves to the next zone with each failed attempt. */
function chooseZone(view: View, machine: MachineRow): string | null {
  const wanted = parseConstraints(machine.constraints).zones;
  // Its host, or the one that it is asked for by name, is where it is.
  if (machine.placement !== null || !isOnCloud(machine)) return null;
  const zones = wanted?.length ? wanted : view.model.cloud.facts.zones;
  return zones[(Number.parseInt(machine.id, 10) + machine.tries) % zones.length] ?? null;
}

function planRemoval(view: View, machine: MachineRow): Step {
  const { units, attempts } = view.model;
  const unit = units.first("machine", machine.id);
  if (unit) return wait(`unit ${unit.name} has to go first`, { on: { kind: "unit", name: unit.name } });
  const [container] = containersOn(view.model, machine.id);
  if (container)
    return wait(`machine ${container.id} has to go first`, { on: { kind: "machine", name: container.id } });
  const attempt = attempts.first("machine", machine.id);
  if (attempt && destinationOf(machine)) return planHostRemoval(view, machine);
  if (attempt) {
    const fate = fateOfInstance(view.model, machine);
    const unready = fate === "release" ? waitToRelease(view, machine, attempt) : undefined;
    return unready ?? act({ do: "give-up-instance", fate }, "the machine is being removed");
  }
  const left = attempts
    .where("origin", machine.id)
    .find(({ fate, mark }) => fate?.kind !== "disown" && mark.model === view.model.row.uuid);
  if (left) return wait(`instance ${left.name} has to go first`, { on: instanceKey(left) });
  return act({ do: "remove-machine" }, "its units and its instance are gone");
}

/** Once the instance is the user's, nothing of ours can be taken off it. */
function waitToRelease(view: View, machine: MachineRow, attempt: AttemptRow): Wait | undefined {
  const { model } = view;
  const isAbandoned = (step: Step): boolean =>
    model.row.teardown?.abandon === true && step.is === "wait" && step.trouble === "stuck";
  const volume = model.volumes.where("instance", attempt.name).find((row) => !isAbandoned(planVolume(view, row)));
  if (volume)
    return wait(`volume ${volume.name} has to be detached first`, { on: volumeKey(volume), watch: "volumes" });
  if (!hasFirewall(model) || !isOnCloud(machine)) return undefined;
  const on: Key = { kind: "ports", name: machine.id };
  const listing = evidenceIn(view, on, view.firewall(on));
  const step = "is" in listing ? listing : planPortGroups(view, machine);
  if (step.is === "rest" || isAbandoned(step)) return undefined;
  const reason = "its port has to lose the groups that expose it";
  return { ...("is" in listing ? listing : wait(reason, { on })), watch: "firewall" };
}
