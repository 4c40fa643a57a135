/** Carries out one action: its change to the model, and the call to a cloud that follows once that is on disk. */

import type { Cloud } from "../clouds/cloud.ts";
import { elect, removeApplication } from "../model/applications.ts";
import { closeRepairs } from "../model/firewall-record.ts";
import { condemn, destinationOf, leftOnHost, recordStray } from "../model/machines.ts";
import { abandonModel, noteInReport, removeModel } from "../model/models.ts";
import { enterRelation, removeRelation } from "../model/relations.ts";
import { markDone, startRun } from "../model/runs.ts";
import { recordStrayVolume } from "../model/storage.ts";
import { forgetHost, removeMachine, removeUnit } from "../model/units.ts";
import { within } from "../model/world.ts";
import { describeHook } from "../plan/next-hook.ts";
import type { Action } from "../plan/step.ts";
import { type ActionContext, type Effect, refOf } from "./effect.ts";
import { onGroup, onPortGroups } from "./firewall-actions.ts";
import { launch, onInstance } from "./instance-actions.ts";
import { onRefresh, onRollout } from "./refresh-actions.ts";
import { onSecret } from "./secret-actions.ts";
import { onStorage, onVolume } from "./storage-actions.ts";
import { onSubordinates } from "./subordinate-actions.ts";
import { onTasks } from "./task-actions.ts";

export function carryOut(context: ActionContext, action: Action): Effect | undefined {
  switch (context.key.kind) {
    case "model":
      return action.do === "retire-group" ? onGroup(context, action) : onModel(context, action);
    case "application":
      return onApplication(context, action);
    case "relation":
      return onRelation(context, action);
    case "unit":
      return action.do === "start-task" ? onTasks(context, action) : onUnit(context, action);
    case "machine":
      return onMachine(context, action);
    case "ports":
      return action.do === "publish" ? onMachine(context, action) : onPortGroups(context, action);
    case "instance":
      return onInstance(context, action);
    case "tasks":
      return onTasks(context, action);
    case "secret":
      return onSecret(context, action);
    case "storage":
      return onStorage(context, action);
    case "volume":
      return onVolume(context, action);
    case "group":
      return onGroup(context, action);
  }
}

function onApplication(context: ActionContext, action: Action): undefined {
  const { model, key } = context;
  onRollout(context, action);
  if (action.do === "elect") elect(model, model.applications.need(key.name), action.unit);
  if (action.do === "remove-application") removeApplication(model, model.applications.need(key.name));
}

function onRelation({ model, key }: ActionContext, action: Action): undefined {
  if (action.do === "remove-relation") removeRelation(model, model.relations.need(key.name));
}

function onModel({ model, key, reason }: ActionContext, action: Action): Effect | undefined {
  const { uuid } = model.row;
  if (action.do === "harvest") recordStray(model, action.stray, { fate: { kind: "remove", reason } });
  if (action.do === "harvest-volume") recordStrayVolume(model, action.volume, { kind: action.fate, reason });
  if (action.do === "remove-model") removeModel(model);
  if (action.do === "abandon") abandonModel(model, reason);
  if (action.do !== "remove-shared") return undefined;
  const scope = { controller: model.world.controller.uuid, model: uuid };
  return { key, doing: "removing what its machines shared", run: (on) => on.removeShared(scope) };
}

function onUnit(context: ActionContext, action: Action): undefined {
  const { model, key, reason, at } = context;
  const unit = model.units.need(key.name);
  onSubordinates(context, unit, action);
  onRefresh(context, unit, action);
  if (action.do === "run-hook") startRun(model, unit, action.delivery, at);
  if (action.do === "enter-relation") enterRelation(model, unit, action.relation);
  if (action.do === "leave-relation") model.members.delete(model.members.get(within(action.relation, unit.name)));
  if (action.do === "drop-failure") model.units.update(unit, { failure: null, since: at.wall });
  if (action.do === "skip-hook") {
    noteInReport(model, `${unit.name}: skipped the ${describeHook(action.delivery)}, because ${reason}`);
    markDone(model, model.units.update(unit, { graceSpent: true }), action.delivery, at);
  }
  if (action.do === "remove-unit") {
    if (action.skipped.length > 0)
      noteInReport(model, `${unit.name}: skipped the ${action.skipped.join(", ")}, because ${reason}`);
    removeUnit(model, unit);
  }
}

function onMachine(context: ActionContext, action: Action): Effect | undefined {
  const { model, key, reason } = context;
  const machine = model.machines.need(key.name);
  if (action.do === "launch") return launch(context, machine, action.zone);
  if (action.do === "uninstall")
    return { key, doing: `taking grigri off ${destinationOf(machine)}`, run: context.uninstall };
  if (action.do === "forget-host") {
    const left = leftOnHost(destinationOf(machine) ?? "");
    if (!action.cleared) noteInReport(model, `machine ${machine.id}: ${left}`);
    if (!action.cleared) context.log("WARNING", left);
    forgetHost(model, machine);
  }
  if (action.do === "remove-machine") {
    closeRepairs(model, `machine ${machine.id}`, "the machine is gone", context.at);
    removeMachine(model, machine);
  }
  if (action.do === "give-up-instance") {
    for (const attempt of model.attempts.where("machine", machine.id))
      condemn(model, attempt, { kind: action.fate, reason });
  }
  if (action.do !== "publish" || machine.instance === null) return undefined;

  const attempt = model.attempts.need(machine.instance);
  // Not null from here on, so that after a crash we know that there may be something to take down.
  if (machine.published === null) model.machines.update(machine, { published: [] });
  const run = async (cloud: Cloud): Promise<string> => {
    const published = (await cloud.publish?.(refOf(attempt), action.ports, machine.published ?? [])) ?? [];
    context.later(({ machines }) => {
      const current = machines.get(machine.id);
      if (current?.instance === attempt.name)
        machines.update(current, { published: action.ports.length > 0 ? published : null });
    });
    return action.signature;
  };
  return { key, doing: "publishing its ports", run };
}
