/** One line of the ledger: puts its volume on the right instance, takes it off any other, or sees it out. */
import { same } from "../base/records.ts";
import type { Volume } from "../base/volumes.ts";
import type { AttemptRow } from "../model/entities.ts";
import { fateOfInstance } from "../model/machines.ts";
import { instanceFor } from "../model/storage.ts";
import type { VolumeRow } from "../model/storage-rows.ts";
import { evidenceIn, failuresToReport, waitToRetry } from "./sighting.ts";
import { type Action, act, instanceKey, type Key, rest, type Step, type View, type Wait, wait } from "./step.ts";

/** A user's copy has our mark under another name, and is not ours. */
export function isOurVolume(volume: Volume): boolean {
  return volume.mark.name === volume.name;
}

export function volumeKey({ name }: Pick<VolumeRow, "name">): Key {
  return { kind: "volume", name };
}

const futileRetryMs = 60_000;

const looking = (reason: string, more: Partial<Wait> = {}): Wait => wait(reason, { watch: "volumes", ...more });

export function planVolume(view: View, row: VolumeRow): Step {
  const { model } = view;
  const { name } = row;
  const storage = row.storage === null ? undefined : model.storage.need(row.storage);
  const target = storage ? instanceFor(model, storage) : null;
  const listing = evidenceIn(view, volumeKey(row), view.volumes(volumeKey(row)));
  const inPlace = storage && row.listed && row.instance === target && (target === null || row.attached);
  if ("is" in listing) return inPlace ? rest : listing;

  const isThisOne = ({ id, mark }: Volume): boolean => id === (row.volumeId ?? id) && same(mark, row.mark);
  const volume = listing.volumes.get(name)?.find(isThisOne);
  if (!volume) {
    if (!row.listed && listing.unsettledMs > 0) return looking(`${name} is not listed, but may still appear`);
    if (!storage) return act({ do: "forget" }, "the cloud no longer lists it as ours");
    if (row.holdsData) return lost(row, "has vanished from the cloud");
    const { cause = `${name} was never made, or did not last`, hint } = view.calls(volumeKey(row)).failed ?? {};
    return act({ do: "fail-volume" }, hint ? `${cause}; ${hint}` : cause);
  }
  if (!row.listed) return act({ do: "record-volume", id: volume.id }, "the cloud lists it");
  // A backup makes a volume busy too, and is no concern of ours.
  if (volume.state === "busy") {
    const next = `if this lasts, ask the cloud's operator about volume ${volume.id}`;
    return inPlace ? rest : looking(`the cloud is still working on ${name}`, { next });
  }
  if (volume.state === "failed" && storage)
    return row.holdsData ? lost(row, "has failed") : act({ do: "fail-volume" }, `the cloud could not make ${name}`);
  const holder = model.attempts.get(row.instance ?? "");
  // An agent can enrol, and its instance take a volume, before the instance's id is known.
  if (holder?.instanceId === null && !holder.listed && volume.attachedTo.length > 0 && !isOn(volume, holder))
    return looking(`${name} is attached, perhaps to ${holder.name}, whose id is not known yet`, {
      on: instanceKey(holder),
    });
  if (row.instance !== null && row.instance !== target) return planDetach(view, row, volume, listing.unsettledMs);
  if (!storage) return planDisposal(view, row, volume);
  return target === null ? rest : planAttach(view, row, volume, model.attempts.need(target));
}

function lost({ name, mark }: VolumeRow, how: string): Wait {
  const next = `if it is gone for good, run "grigri remove-storage ${mark.storage} --force", then "grigri add-storage"`;
  return wait(`volume ${name} ${how}, and is not replaced, since it held data`, { trouble: "stuck", next });
}

function isOn({ attachedTo }: Volume, attempt: AttemptRow): boolean {
  return attachedTo.some((holder) => holder === attempt.instanceId || holder === attempt.name);
}

function held({ name, attachedTo }: Volume): Wait {
  const reason = `volume ${name} is attached to ${attachedTo.join(", ")}, which is not our doing`;
  return looking(reason, { trouble: "stuck", next: "detach it there, on the cloud" });
}

/** Makes a call, unless the same one has just failed, or keeps being accepted to no effect. */
function call(
  view: View,
  row: VolumeRow,
  what: Extract<Action["do"], "attach" | "detach" | "delete" | "release">,
  reason: string,
): Step {
  const calls = view.calls(volumeKey(row));
  const next = `look at volume ${row.name} on the cloud`;
  const { failed, done, streak = 0 } = calls;
  if (failed?.what === what) return waitToRetry(view, calls, next) ?? act({ do: what }, reason);
  const until = done?.what === what && streak >= failuresToReport ? done.endedAt + futileRetryMs : 0;
  if (view.now >= until) return act({ do: what }, reason);
  const futile = `the cloud has accepted ${streak} requests to ${what} ${row.name}, to no effect`;
  return looking(futile, { until, trouble: "stuck", next: `${next}, and at the events of its instance` });
}

function planAttach(view: View, row: VolumeRow, volume: Volume, attempt: AttemptRow): Step {
  if (isOn(volume, attempt)) {
    if (row.attached && row.instance === attempt.name) return rest;
    return act({ do: "record-attachment", instance: attempt.name, serial: volume.serial }, "the cloud lists it there");
  }
  if (volume.attachedTo.length > 0) return held(volume);
  if (!row.attached) return call(view, row, "attach", `its unit is on machine ${attempt.machine}`);
  const id = row.mark.storage;
  const next = `attach it on the cloud, or run "grigri detach-storage ${id} --force", then "grigri attach-storage"`;
  return wait(`volume ${row.name} is no longer on ${attempt.name}, and is left so`, { trouble: "stuck", next });
}

function planDetach(view: View, row: VolumeRow, volume: Volume, unsettledMs: number): Step {
  const { model } = view;
  const attempt = model.attempts.get(row.instance ?? "");
  if (!attempt || !isOn(volume, attempt)) {
    if (unsettledMs > 0) return looking(`checking that ${row.name} stays detached`);
    return act({ do: "record-attachment", instance: null, serial: null }, "the cloud lists it as detached");
  }
  const machine = model.machines.get(attempt.machine ?? "");
  const fate = attempt.fate?.kind ?? (machine?.life === "dying" ? fateOfInstance(model, machine) : undefined);
  // Deleting the instance frees the volume, and needs no help from a guest that may be dead.
  if (fate === "remove") {
    const on: Key = machine ? { kind: "machine", name: machine.id } : instanceKey(attempt);
    return looking(`instance ${attempt.name} has to go first`, { on });
  }
  return call(view, row, "detach", "its unit has let go of it");
}

function planDisposal(view: View, row: VolumeRow, volume: Volume): Step {
  const what = row.fate?.kind === "release" ? "release" : "delete";
  if (what === "delete" && volume.attachedTo.length > 0) return held(volume);
  return call(view, row, what, row.fate?.reason ?? "no storage wants it");
}
