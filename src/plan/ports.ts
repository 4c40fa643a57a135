/** The ports that exposed applications have opened on a machine are reachable, and no others. */

import { formatPortRange, type PortRange } from "../base/port-range.ts";
import type { MachineRow } from "../model/entities.ts";
import { sourcesOf } from "../model/firewall.ts";
import { isOnCloud } from "../model/machines.ts";
import { planPortGroups } from "./port-groups.ts";
import { waitForCall, waitToRetry } from "./sighting.ts";
import { act, rest, type Step, type View } from "./step.ts";

export function planPorts(view: View, machine: MachineRow): Step {
  if (!isOnCloud(machine)) return rest;
  if (view.model.cloud.facts.firewall) return planPortGroups(view, machine);
  if (!view.publishes || machine.instance === null || machine.life === "dying") return rest;
  const { units, applications } = view.model;
  const wanted = new Map<string, PortRange>();
  for (const unit of units.where("machine", machine.id)) {
    const application = applications.need(unit.application);
    for (const { protocol, from, to } of unit.ports.filter((port) => sourcesOf(application, port).length > 0)) {
      if (protocol !== "icmp") wanted.set(formatPortRange({ protocol, from, to }), { protocol, from, to });
    }
  }
  const calls = view.calls({ kind: "ports", name: machine.id });
  const calling = waitForCall(view, calls);
  if (calling) return calling;
  if (wanted.size === 0 && machine.published === null) return rest;
  // A machine that is down publishes nothing, and its own planner says why it is down.
  if (wanted.size > 0 && view.awaySince(machine.id) !== null) return rest;
  const names = [...wanted.keys()].sort().join(", ");
  const signature = `${machine.instance} ${machine.facts?.boot} ${names}`;
  if (calls.done?.result === signature && !calls.failed) return rest;
  const reason = names ? `exposed units have opened ${names}` : "nothing on it is exposed any more";
  return waitToRetry(view, calls) ?? act({ do: "publish", ports: [...wanted.values()], signature }, reason);
}
