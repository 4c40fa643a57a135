/** A host that a user added over SSH. The controller cannot log in to it, and knows it only through its agent. */
import { formatDuration, parseDuration } from "../base/duration.ts";
import type { AttemptRow, MachineRow } from "../model/entities.ts";
import { destinationOf } from "../model/machines.ts";
import { setting } from "../model/model-config.ts";
import { failuresToReport, waitForCall, waitToRetry } from "./sighting.ts";
import { act, deadline, rest, type Step, type View, wait } from "./step.ts";

/** Time for an agent to come back after a restart of either side. */
export const returnMs = 10_000;

/** While its agent is not connected. */
export function planAddedHost(view: View, machine: MachineRow, attempt: AttemptRow): Step {
  if (machine.life === "dying" && machine.instance === null) return rest;
  const destination = destinationOf(machine);
  const next = `read /var/log/juju/machine-${machine.id}.log on it; "grigri remove-machine ${machine.id} --force" gives it up`;
  if (machine.instance !== null) {
    const until = deadline(view, returnMs, view.awaySince(machine.id) ?? view.now);
    const reason = `the agent on ${destination} is not connected`;
    return wait(reason, view.now < until ? { until } : { trouble: "stuck", next });
  }
  const patience = parseDuration(setting(view.model.row, "agent-arrival-timeout"));
  const until = deadline(view, patience, attempt.startedAt ?? 0);
  if (view.now < until) return wait(`waiting for the agent on ${destination}`, { until });
  return wait(`the agent on ${destination} did not arrive within ${formatDuration(patience)}`, {
    trouble: "stuck",
    next,
  });
}

/** Once its units and containers have gone. */
export function planHostRemoval(view: View, machine: MachineRow): Step {
  const calls = view.calls({ kind: "machine", name: machine.id });
  const calling = waitForCall(view, calls);
  if (calling) return calling;
  if (calls.done?.what === "uninstall") return act({ do: "forget-host", cleared: true }, "grigri is off it");
  const giveUp = (reason: string): Step => act({ do: "forget-host", cleared: false }, reason);
  if (machine.instance === null) return giveUp("its agent never arrived");
  const { force = false } = view.model.row.teardown ?? {};
  const awaySince = view.awaySince(machine.id);
  if (awaySince === null) {
    if (force && calls.failed && calls.failed.count >= failuresToReport) return giveUp(calls.failed.cause);
    return waitToRetry(view, calls) ?? act({ do: "uninstall" }, "the machine is being removed");
  }
  const reason = `only its agent can take grigri off ${destinationOf(machine)}, and that is not connected`;
  const until = deadline(view, returnMs, awaySince);
  if (view.now < until) return wait(reason, { until });
  const next = "start the host, or repeat the command with --force to leave it as it is";
  return force ? giveUp(reason) : wait(reason, { trouble: "stuck", next });
}
