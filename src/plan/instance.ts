/** One line of the ledger: brings its instance up, watches over it, or sees it out. */

import { formatDuration, parseDuration } from "../base/duration.ts";
import type { Instance } from "../base/instances.ts";
import { hostOf } from "../base/names.ts";
import { same } from "../base/records.ts";
import type { AttemptRow, MachineRow, ProvisioningStage } from "../model/entities.ts";
import { destinationOf } from "../model/machines.ts";
import { setting } from "../model/model-config.ts";
import { planAddedHost } from "./added-host.ts";
import { holdsSlot, waitForSlot } from "./admission.ts";
import { planWithHost } from "./leaving-host.ts";
import { planProfiles } from "./profile.ts";
import { failuresToReport, type Sighting, sight, waitToRetry } from "./sighting.ts";
import { act, deadline, instanceKey, rest, type Step, type View, wait } from "./step.ts";

/** When this many instances in a row fail at one stage, the cause is not the instance. */
const replacementsTried = 3;
const startsTried = 6;

type Known = Exclude<Sighting, { is: "unknown" }>;

export function planInstance(view: View, attempt: AttemptRow): Step {
  const machine = attempt.machine === null ? undefined : view.model.machines.need(attempt.machine);
  const enrolled = machine?.instance === attempt.name;
  const working = enrolled && view.awaySince(machine.id) === null;
  if (machine && destinationOf(machine)) return working ? rest : planAddedHost(view, machine, attempt);
  const sighting = sight(view, attempt);
  const renaming = machine && sighting.is === "present" && planAddresses(view, attempt, sighting.instance);
  if (renaming) return renaming;
  const withHost = !machine && planWithHost(view, attempt, sighting);
  if (withHost) return withHost;
  const profiling = planProfiles(view, attempt, sighting);
  if (profiling) return profiling;
  if (machine?.purpose === "controller") {
    const next = `read /var/log/juju/machine-${machine.id}.log on ${attempt.name}`;
    return working || view.model.row.teardown
      ? rest
      : wait("the agent beside the controller is not connected", { next });
  }
  if (sighting.is === "unknown") return working && attempt.listed ? rest : sighting.wait;
  if (sighting.is === "present") {
    const { id } = sighting.instance;
    if (!attempt.listed || (attempt.instanceId === null && id !== null)) {
      const asked = view.calls(instanceKey(attempt)).done !== undefined;
      const reason = asked
        ? "the cloud lists it"
        : "adopted: its creation was never confirmed, but it carries our mark";
      return act({ do: "record-instance", id: id ?? attempt.instanceId }, reason);
    }
  }
  if (!machine) return planDisposal(view, attempt, sighting);
  if (working) return rest;
  return enrolled ? planReturn(view, attempt, machine, sighting) : planArrival(view, attempt, machine, sighting);
}

function planAddresses({ model }: View, attempt: AttemptRow, instance: Instance): Step | undefined {
  const { publicAddress = null, displayName = null, zone = attempt.zone } = instance;
  // Only that setting needs them, and a cloud may list none for an instance that is down.
  const follows = setting(model.row, "ignore-machine-addresses") && instance.addresses.length > 0;
  const addresses = follows ? instance.addresses : attempt.addresses;
  const record = (reason: string): Step =>
    act({ do: "record-address", seen: { publicAddress, addresses, displayName, zone } }, reason);
  if (publicAddress !== attempt.publicAddress) return record(`its public address is now ${publicAddress ?? "gone"}`);
  if (displayName !== attempt.displayName) return record(`the cloud calls it ${displayName ?? attempt.name}`);
  if (zone !== attempt.zone) return record(`it is in zone ${zone}`);
  return same(addresses, attempt.addresses) ? undefined : record(`the cloud lists it at ${addresses.join(", ")}`);
}

/** The instance has never been heard from, so it holds no data and may be replaced. */
function planArrival(view: View, attempt: AttemptRow, machine: MachineRow, sighting: Known): Step {
  const calls = view.calls(instanceKey(attempt));
  const held = machine.failure?.retryMs === null ? machine.failure : undefined;
  const name = attempt.displayName ?? attempt.name;
  const fail = (stage: ProvisioningStage, cause: string, counts = true): Step => {
    const next = `look at it, mend the cause, then run "grigri retry-provisioning ${machine.id}"`;
    if (held && sighting.is === "present") {
      const many = held.count > 1 ? `${held.count} instances in a row failed so, and ` : "";
      return wait(`${held.cause}; ${many}${name} is kept to look at`, { trouble: "stuck", next });
    }
    const count = machine.failure?.stage === stage ? machine.failure.count + Number(counts) : 1;
    const examine = counts && sighting.is === "present";
    // Each try reimages a lent machine, so a refusal in between, for want of a free one, must not reset the count.
    const lost = view.model.cloud.facts.machines === "named" ? (machine.failure?.avoid?.length ?? 0) + 1 : 0;
    const hold = examine && (view.keepsBroken === true || Math.max(count, lost) >= replacementsTried);
    return act({ do: "fail", stage, count, hold, examine }, cause);
  };

  if (sighting.is === "swapped") return act({ do: "disown" }, `${attempt.name} is not the instance that we made`);
  if (sighting.is !== "present") {
    if (attempt.listed) return fail("create", `${attempt.name} vanished before its agent arrived`);
    const { cause = `${attempt.name} was never made: its creation was cut short`, hint } = calls.failed ?? {};
    return fail("create", hint ? `${cause}; ${hint}` : cause);
  }
  const { state, fault, advice, events = [] } = sighting.instance;
  const advised = (cause: string, hint = advice): string => (hint ? `${cause}; ${hint}` : cause);
  if (state === "busy") {
    const latest = events.length > 0 ? `: ${events.at(-1)}` : "";
    return wait(`the cloud is still working on ${name}${latest}`, { watch: "cloud", next: advice });
  }
  if (state === "half-made") {
    // If no call of this process explains it, a crash does, and that says nothing about the next attempt.
    const cause = calls.failed
      ? advised(calls.failed.cause, calls.failed.hint)
      : advised(fault ?? "its creation was cut short");
    const counts = calls.failed !== undefined || fault !== undefined;
    return fail("half-made", `${name} ${attempt.displayName ? "failed" : "is half-made"}: ${cause}`, counts);
  }
  const patience = parseDuration(setting(view.model.row, "agent-arrival-timeout"));
  const listing = view.listing(instanceKey(attempt));
  const lastBusy = (listing.known && listing.lastBusy?.get(attempt.name)) || 0;
  // A host's first container is made only after LXD is installed, which can take longer than an agent is given.
  const lastStart = calls.done?.what === "start" || calls.done?.what === "launch" ? calls.done.endedAt : 0;
  const until = deadline(view, patience, attempt.startedAt ?? 0, lastStart, lastBusy);
  if (state === "broken") {
    // An overloaded host can say so of an instance that is only slow.
    const cause = advised(`the cloud says that ${name} is broken${fault ? `: ${fault}` : ""}`);
    if (view.now >= until || held) return fail("start", cause);
    return wait(`${cause} (will replace it in ${formatDuration(until - view.now)})`, { until, watch: "cloud" });
  }
  if (attempt.restart === "stopping") return planStop(view, attempt, sighting.instance);
  if (state !== "running") {
    const { failed, done } = calls;
    if (done?.what === "start" && done.count >= startsTried && !held)
      return fail("start", `${attempt.name} keeps stopping`);
    if (failed?.what === "start" && failed.count >= failuresToReport && !held) return fail("start", failed.cause);
    return planStart(view, attempt, "it was made, but is not running");
  }

  if (machine.purpose === "bootstrap" && view.now < until)
    return wait(`${attempt.name} is running; waiting for its address`, { until, watch: "cloud" });
  const silent = `the agent on ${attempt.name} did not arrive within ${formatDuration(patience)}`;
  if (view.now < until && !held) {
    const then = attempt.restart === "none" ? "restart" : "replace";
    const reason = `${attempt.name} is running; waiting for its agent (will ${then} it in ${formatDuration(until - view.now)})`;
    return wait(reason, { until, watch: "cloud" });
  }
  if (held) return fail("agent", silent);
  if (attempt.restart === "none") return act({ do: "restart" }, silent);
  return fail("agent", advised(`${silent}, even after a restart`));
}

function planStop(view: View, attempt: AttemptRow, instance: Instance): Step {
  const key = instanceKey(attempt);
  if (instance.state === "running") {
    return waitToRetry(view, view.calls(key)) ?? act({ do: "stop" }, "it is being restarted");
  }
  // A stop that landed after the agent had enrolled would look like a person's, and be left so.
  const listing = view.listing(key);
  if (listing.known && listing.unsettledMs <= 0) return act({ do: "restarted" }, "it has stopped, and can start again");
  return wait(`${attempt.name} is being restarted`, { watch: "cloud" });
}

function planStart(view: View, attempt: AttemptRow, reason: string): Step {
  const retry = waitToRetry(view, view.calls(instanceKey(attempt)));
  const slot = holdsSlot(view, attempt.startedAt) ? undefined : waitForSlot(view, attempt.mark.machine, "boot");
  return retry ?? slot ?? act({ do: "start" }, reason);
}

/** The instance is the machine, and may hold data. Nothing here replaces it, or undoes what a person did. */
function planReturn(view: View, attempt: AttemptRow, machine: MachineRow, sighting: Known): Step {
  const replace =
    machine.life === "dying"
      ? `run "grigri remove-machine ${machine.id} --force"`
      : `run "grigri replace-machine ${machine.id}" to give its units a new, empty one`;
  if (sighting.is !== "present") {
    const reason = sighting.is === "swapped" ? "was swapped for one that is not ours" : "has vanished from the cloud";
    return wait(`instance ${attempt.name} ${reason}`, { trouble: "stuck", next: replace });
  }
  const { state } = sighting.instance;
  if (state === "stopped") {
    const next = `start it on the cloud, or ${replace}`;
    return wait(`instance ${attempt.name} was stopped by someone else, and is left so`, { trouble: "stuck", next });
  }
  if (state === "broken") {
    const { fault, advice = "mend it on the cloud" } = sighting.instance;
    const next = `${advice}, or ${replace}`;
    return wait(`the cloud says that instance ${attempt.name} is broken${fault ? `: ${fault}` : ""}`, {
      watch: "cloud",
      trouble: "stuck",
      next,
    });
  }
  if (state === "down" && !view.model.row.teardown)
    return planStart(view, attempt, "it went down, and nobody stopped it");
  const away = formatDuration(view.now - (view.awaySince(machine.id) ?? view.now));
  return wait(`instance ${attempt.name} is ${state}, and its agent has been away for ${away}`, {
    watch: "cloud",
    next: `if this lasts, read /var/log/juju/machine-${machine.id}.log on it`,
  });
}

function planDisposal(view: View, attempt: AttemptRow, sighting: Known): Step {
  const { name, fate } = attempt;
  if (sighting.is === "gone") return act({ do: "forget" }, "the cloud no longer lists it as ours");
  if (fate?.kind === "disown") return rest;
  if (sighting.is === "swapped") return act({ do: "disown" }, `${name} is not the instance that we made`);
  const calls = view.calls(instanceKey(attempt));
  const what = fate?.kind === "release" ? "release" : "delete";
  const isAsked = calls.done?.what === what && !calls.failed;
  const { state, fault, advice: next } = sighting.is === "present" ? sighting.instance : ({} as Partial<Instance>);
  const label = attempt.displayName ?? name;
  // A lent machine can be given back in the middle of a deployment, which could otherwise take an hour to fail.
  const mayInterrupt = view.model.cloud.facts.machines === "named" && !hostOf(attempt.mark.machine) && !isAsked;
  if (state === "busy" && !mayInterrupt)
    return wait(`the cloud is still working on ${label}`, { watch: "cloud", next });
  if (isAsked && state === "broken" && fault)
    return wait(`the cloud cannot remove ${label}: ${fault}`, { watch: "cloud", trouble: "stuck", next });
  if (isAsked) return wait(`the cloud still lists ${label}`, { watch: "cloud" });
  const retry = calls.failed?.what === what && waitToRetry(view, calls, `remove ${name} on the cloud by hand`);
  return retry || act({ do: what }, fate?.reason ?? "no machine wants it");
}
