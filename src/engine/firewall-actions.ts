/** Carries out the firewall's actions. Each change is in the record before it is asked of the cloud. */
import { hasCode } from "../base/errors.ts";
import { describeRule, type GroupMark, groupName, type Receipt } from "../base/firewall.ts";
import { count } from "../base/names.ts";
import { without } from "../base/records.ts";
import type { Cloud } from "../clouds/cloud.ts";
import type { Firewall } from "../clouds/firewall.ts";
import { closeRepairs, describeLoss, recordChange, recordLoss } from "../model/firewall-record.ts";
import type { GroupRow } from "../model/firewall-rows.ts";
import type { Action } from "../plan/step.ts";
import type { ActionContext, Effect } from "./effect.ts";

type Change = Readonly<{ what: string; make(firewall: Firewall): Promise<Receipt> }>;

function isRefusal(error: unknown): boolean {
  return hasCode(error, "cloud-refused", "not-ours");
}

/** One refusal does not hold back the other changes, since a quota may have room for some. Any other failure does. */
function changing(context: ActionContext, doing: string, changes: readonly Change[]): Effect {
  const { model, key, reason, at, later } = context;
  const queue = changes.map(({ what, make }) => ({ make, row: recordChange(model, what, reason, at) }));
  const run = async (cloud: Cloud): Promise<void> => {
    const refusals: unknown[] = [];
    for (const [index, { make, row }] of queue.entries()) {
      try {
        const { requestId } = await make(cloud.firewall as Firewall);
        later(({ firewallChanges }) => firewallChanges.get(row.id) && firewallChanges.update(row, { requestId }));
      } catch (error) {
        const neverMade = isRefusal(error) ? [row] : queue.slice(index + 1).map((each) => each.row);
        later(({ firewallChanges }) => neverMade.map((each) => firewallChanges.delete(each)));
        if (!isRefusal(error)) throw error;
        refusals.push(error);
      }
    }
    if (refusals.length > 0) throw refusals[0];
  };
  return { key, doing, run, watch: "firewall" };
}

function freshRow(name: string, mark: GroupMark, groupId: string | null, since: number): GroupRow {
  return { name, mark, groupId, complete: false, rules: {}, since };
}

function close({ model, at, log }: ActionContext, subject: string, text: string): void {
  if (closeRepairs(model, subject, text, at).length > 0) log("WARNING", `repaired: ${text}`);
}

export function onGroup(context: ActionContext, action: Action): Effect | undefined {
  const { model, key, reason, at, log } = context;
  const { groups } = model;
  if (action.do === "create-group") return createGroup(context);
  if (action.do === "adopt-group" || action.do === "retire-group") {
    const { id, name, mark } = action.group;
    groups.put(freshRow(action.do === "adopt-group" ? key.name : name, mark, id, at.wall));
    return undefined;
  }
  const row = groups.need(key.name);
  const ref = { id: row.groupId ?? "", mark: row.mark };
  const name = groupName(row.mark);
  switch (action.do) {
    case "add-rules":
      return changing(
        context,
        `adding ${count(action.rules.length, "rule")} to ${name}`,
        action.rules.map((rule) => ({
          what: `add to ${name}: ${describeRule(rule)}`,
          make: (firewall) => firewall.addRule(ref, rule),
        })),
      );
    case "remove-rules":
      groups.update(row, { rules: without(row.rules, action.rules.map(describeRule)) });
      return changing(
        context,
        `removing ${count(action.rules.length, "rule")} from ${name}`,
        action.rules.map((rule) => ({
          what: `remove from ${name}: ${describeRule(rule)}`,
          make: (firewall) => firewall.removeRule(ref, rule.id),
        })),
      );
    case "delete-group":
      // If it is wanted again before the delete lands, its loss is still our own doing.
      groups.update(row, { rules: {}, complete: false });
      return changing(context, `deleting ${name}`, [
        { what: `delete ${name}`, make: (firewall) => firewall.removeGroup(ref) },
      ]);
    case "note-rules":
      groups.update(row, { rules: action.rules, complete: action.complete, since: at.wall });
      break;
    case "record-loss": {
      const { loss, missing, lastSeen } = action;
      if (missing.length > 0)
        log("WARNING", describeLoss(recordLoss(model, { subject: row.name, loss, missing, lastSeen }, at)));
      if (action.whole) groups.delete(row);
      else groups.update(row, { rules: without(row.rules, missing) });
      break;
    }
    case "close-repairs":
      close(context, row.name, reason);
      break;
    case "forget-group":
      close(context, row.name, "the group is no longer wanted");
      groups.delete(row);
      break;
    default:
  }
  return undefined;
}

function createGroup(context: ActionContext): Effect {
  const { model, key, at, random, later } = context;
  const owner = { controller: model.world.controller.uuid, model: model.row.uuid };
  const mark: GroupMark = { version: 1, ...owner, purpose: key.name, attempt: random.hex(3) };
  const row = model.groups.put(freshRow(key.name, mark, null, at.wall));
  const make = async (firewall: Firewall): Promise<Receipt> => {
    const made = await firewall.createGroup(mark);
    later(({ groups }) => groups.update(row, { groupId: made.id }));
    return made;
  };
  return changing(context, `creating ${groupName(mark)}`, [{ what: `create ${groupName(mark)}`, make }]);
}

export function onPortGroups(context: ActionContext, action: Action): Effect | undefined {
  const { model, key, reason, at, log } = context;
  const attempt = model.attempts.first("machine", key.name);
  const subject = `machine ${key.name}`;
  if (!attempt) return undefined;
  const drop = (ids: readonly string[]): unknown =>
    model.attempts.update(attempt, { groups: attempt.groups.filter((id) => !ids.includes(id)) });
  if (action.do === "note-port-groups") model.attempts.update(attempt, { groups: action.groups });
  if (action.do === "close-repairs") close(context, subject, reason);
  if (action.do === "record-port-loss") {
    const { loss, missing, lastSeen } = action;
    log("WARNING", describeLoss(recordLoss(model, { subject, loss, missing, lastSeen }, at)));
    drop(action.groups);
  }
  if (action.do !== "change-port") return undefined;
  // The default group has no mark, so this list is all that says that it is ours to take off.
  drop(action.remove.filter((id) => id !== model.cloud.facts.firewall?.defaultGroup));
  return changing(context, `changing the groups of ${attempt.name}`, [
    {
      what: `on the port of ${subject}: ${action.change}`,
      make: (firewall) => firewall.changePort(action.port, { add: action.add, remove: action.remove }),
    },
  ]);
}
