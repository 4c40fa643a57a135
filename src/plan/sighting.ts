/** Reads a cloud's list against the ledger. Only this file decides what is ours, and what is gone. */

import { formatDuration } from "../base/duration.ts";
import type { Instance } from "../base/instances.ts";
import { hostOf } from "../base/names.ts";
import { same } from "../base/records.ts";
import type { AttemptRow, MachineRow } from "../model/entities.ts";
import { destinationOf } from "../model/machines.ts";
import {
  type Calls,
  instanceKey,
  type Key,
  type Listing,
  machineOfKey,
  type Stray,
  type View,
  type Wait,
  wait,
} from "./step.ts";

/** After this many failures in a row, a wait is reported as trouble. It is still retried. */
export const failuresToReport = 3;

export type Sighting =
  | Readonly<{ is: "present"; instance: Instance }>
  | Readonly<{ is: "gone" }>
  /** It is gone, or was never made, but what was made for it is still there. */
  | Readonly<{ is: "parts" }>
  /** Something else has its name. */
  | Readonly<{ is: "swapped" }>
  | Readonly<{ is: "unknown"; wait: Wait }>;

export function sight(view: View, attempt: AttemptRow): Sighting {
  const { machines } = view.model;
  const [machine, host] = [machines.get(attempt.mark.machine), machines.get(hostOf(attempt.mark.machine) ?? "")];
  if (machine && destinationOf(machine)) return { is: "unknown", wait: wait("no cloud lists an added host") };
  if (host && view.awaySince(host.id) !== null)
    return outage(view, host) === "gone" ? { is: "gone" } : { is: "unknown", wait: waitForHost(view, host.id) };
  const listing = evidence(view, instanceKey(attempt));
  if ("is" in listing) return { is: "unknown", wait: listing };
  const instance = listing.instances.get(attempt.name);
  if (!instance || (instance.state === "parts" && same(instance.mark, attempt.mark))) {
    if (attempt.listed || listing.unsettledMs <= 0) return { is: instance ? "parts" : "gone" };
    const reason = `${attempt.name} is not listed, but may still appear: looking for ${formatDuration(listing.unsettledMs)} more`;
    return { is: "unknown", wait: wait(reason, { watch: "cloud" }) };
  }
  if (instance.mark === null || instance.state === "unknown") {
    const next = "check the host that it runs on";
    const reason = `the cloud lists ${attempt.name}, but cannot tell its state`;
    return { is: "unknown", wait: wait(reason, { watch: "cloud", trouble: "stuck", next }) };
  }
  const otherId = attempt.instanceId !== null && instance.id !== null && instance.id !== attempt.instanceId;
  return otherId || !same(instance.mark, attempt.mark) ? { is: "swapped" } : { is: "present", instance };
}

export function waitForHost(view: View, host: string): Wait {
  return wait(`its host, machine ${host}, is not up`, { on: absenceOf(view, host) });
}

/** The key that says why a machine's agent is away. A dying machine's own would only point back at what is on it. */
export function absenceOf({ model }: View, machine: string): Key {
  const attempt = model.machines.get(machine)?.life === "dying" && model.attempts.first("machine", machine);
  return attempt ? instanceKey(attempt) : { kind: "machine", name: machine };
}

/** Why a machine's agent will not be back unaided, if the cloud has shown that. */
export function outage(view: View, machine: MachineRow): "gone" | "stopped" | "broken" | "down" | undefined {
  if (machine.instance === null || view.awaySince(machine.id) === null) return undefined;
  const sighting = sight(view, view.model.attempts.need(machine.instance));
  const host = view.model.machines.get(hostOf(machine.id) ?? "");
  if (sighting.is === "unknown") return host && outage(view, host);
  if (sighting.is !== "present") return "gone";
  const { state } = sighting.instance;
  return state === "stopped" || state === "broken" || state === "down" ? state : undefined;
}

/** A user's copy has our mark under another name, and is not ours. */
export function isOurs(instance: Instance): instance is Stray {
  return instance.mark !== null && instance.mark.name === instance.name;
}

/** The list that a key may act on: one read after its last call ended. Until there is one, the wait for it. */
export function evidence(view: View, key: Key): (Listing & { known: true }) | Wait {
  return evidenceIn(view, key, view.listing(key));
}

export function evidenceIn<Found>(
  view: View,
  key: Key,
  listing: Listing<Found>,
): (Listing<Found> & { known: true }) | Wait {
  const calls = view.calls(key);
  if (listing.known && !calls.running) return listing;
  const waiting =
    listing.known || calls.running ? (waitForCall(view, calls) as Wait) : waitForListing(view, key, listing);
  // Trying again is no sign of progress: the trouble lasts until a call succeeds.
  const { failed } = calls;
  if (!failed || failed.count < failuresToReport || waiting.trouble) return waiting;
  return { ...waiting, reason: `${failed.cause} (${waiting.reason})`, trouble: "stuck", next: failed.hint };
}

export function waitForCall(view: View, { running }: Calls): Wait | undefined {
  if (!running) return undefined;
  const elapsed = view.now - running.startedAt;
  return wait(elapsed < 5000 ? running.what : `${running.what}, for ${formatDuration(elapsed)} now`);
}

export function waitToRetry(view: View, { failed }: Calls, next?: string): Wait | undefined {
  if (!failed || view.now >= failed.retryAt) return undefined;
  return wait(`${failed.cause} (try ${failed.count}; next in ${formatDuration(failed.retryAt - view.now)})`, {
    until: failed.retryAt,
    trouble: failed.count >= failuresToReport ? "stuck" : undefined,
    next: failed.hint ?? next,
  });
}

function waitForListing(view: View, key: Key, listing: Listing & { known: false }): Wait {
  const host = hostOf(machineOfKey(view.model, key));
  const cloud = host === undefined ? `cloud "${view.model.cloud.name}"` : `the LXD of machine ${host}`;
  const usualHint = host === undefined ? "check the cloud and its credential" : "check that LXD";
  if (listing.error === undefined) return wait(`reading ${cloud}`, { watch: listing.of });
  return wait(`${cloud} cannot be read, so nothing counts as gone: ${listing.error}`, {
    watch: listing.of,
    trouble: listing.failures >= failuresToReport ? "stuck" : undefined,
    next: `${listing.hint ?? usualHint}; grigri keeps trying${view.model.row.teardown ? ". If it is gone for good, add --abandon" : ""}`,
  });
}
