/** A container that cannot be deleted or released does not hold up a host that is on its way out. */
import { hostOf } from "../base/names.ts";
import type { AttemptRow } from "../model/entities.ts";
import { destinationOf, fateOfInstance } from "../model/machines.ts";
import { returnMs } from "./added-host.ts";
import { failuresToReport, type Sighting } from "./sighting.ts";
import { act, deadline, instanceKey, type Step, type View } from "./step.ts";

/** For an attempt that has no machine any more. Undefined if it is to be seen out as any other. */
export function planWithHost(view: View, attempt: AttemptRow, sighting: Sighting): Step | undefined {
  const { machines, row, cloud } = view.model;
  const host = machines.get(hostOf(attempt.mark.machine) ?? "");
  // The controller's machine is never dying: its client removes it, once all else has gone.
  if (!host || (host.life !== "dying" && !row.teardown)) return undefined;
  const calls = view.calls(instanceKey(attempt));
  const awaySince = view.awaySince(host.id);
  const isUnreadable = sighting.is === "unknown" && sighting.wait.trouble === "stuck";
  const isStubborn = (calls.failed?.count ?? 0) >= failuresToReport;
  if (calls.running || sighting.is === "gone" || (awaySince === null && !isUnreadable && !isStubborn)) return undefined;

  // An SSH host stays, and the script that takes grigri off it deletes each container that still has our mark.
  const isSwept = destinationOf(host) !== undefined || cloud.facts.machines === "given";
  const goesToo = isSwept ? attempt.fate?.kind === "remove" : fateOfInstance(view.model, host) === "remove";
  if (goesToo || attempt.fate?.kind === "disown") return act({ do: "forget" }, "it goes with its host");
  if (isSwept && !row.teardown?.force) return undefined;
  const until = deadline(view, returnMs, awaySince ?? 0);
  if (awaySince !== null && view.now < until && sighting.is === "unknown") return { ...sighting.wait, until };
  return act({ do: "disown" }, `${attempt.name} is out of reach on machine ${host.id}, which is kept`);
}
