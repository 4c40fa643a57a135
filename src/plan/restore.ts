/** After a restore the model may be behind the cloud, so what would remove or duplicate something waits for the user. */
import { isHeld, type RestoreRow, restoreOf } from "../model/restore-rows.ts";
import { sight } from "./sighting.ts";
import { type Action, type Key, rest, type Step, type View, wait } from "./step.ts";

export function heldByRestore(view: View, key: Key, step: Step): Step {
  if (step.is !== "action") return step;
  const { model } = view;
  const row = restoreOf(model);
  if (!row || model.row.teardown) return step;
  const { action } = step;
  if (action.do === "fail" && row.instances.includes(key.name)) {
    const attempt = model.attempts.need(key.name);
    const next = `start its agent, or if its data can go, run "grigri replace-machine ${attempt.machine}"`;
    const reason = `${step.reason}; it is not replaced, since it may have run units after the backup was taken`;
    if (sight(view, attempt).is === "present") return wait(reason, { trouble: "stuck", next });
  }
  if (!isHeld(model)) return step;
  if (action.do === "harvest") return rest;
  const held = heldPart(row, key, action);
  if (!held) return step;
  const next = 'run "grigri accept-restore" to see what changed since the backup, and to go on';
  return wait(`${held} until the restore is accepted`, { trouble: "stuck", next });
}

function heldPart(row: RestoreRow, { kind, name }: Key, action: Action): string | undefined {
  switch (action.do) {
    case "delete":
    case "release":
      return (kind === "volume" ? row.volumes : row.instances).includes(name) ? `${kind} ${name} is kept` : undefined;
    // It may have got one since, which the user can adopt only while it has no other.
    case "launch":
      return row.machines.includes(name) ? "it gets no new instance" : undefined;
    case "remove-rules":
    case "retire-group":
    case "delete-group":
      return "no firewall rule is removed";
    case "change-port":
      return action.add.length === 0 ? "no security group is taken off" : undefined;
    default:
      return undefined;
  }
}
