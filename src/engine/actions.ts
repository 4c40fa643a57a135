/** Carries out one action: its change to the model, and the call to a cloud that follows once that is on disk. */
import { describeError } from "../base/errors.ts";
import { backOff } from "../base/ports.ts";
import { parseConstraints } from "../charm/constraints.ts";
import type { Cloud } from "../clouds/cloud.ts";
import { elect, removeApplication } from "../model/applications.ts";
import type { MachineRow } from "../model/entities.ts";
import { groupsFor } from "../model/firewall.ts";
import { closeRepairs } from "../model/firewall-record.ts";
import { architectureOf, condemn, recordAttempt, recordStray } from "../model/machines.ts";
import { cloudSettings } from "../model/model-config.ts";
import { abandonModel, noteInReport, removeModel } from "../model/models.ts";
import { enterRelation, removeRelation } from "../model/relations.ts";
import { markDone, startRun } from "../model/runs.ts";
import { recordStrayVolume } from "../model/storage.ts";
import { removeUnit } from "../model/units.ts";
import { within } from "../model/world.ts";
import { holdsSlot } from "../plan/admission.ts";
import { describeHook } from "../plan/next-hook.ts";
import { type Action, instanceKey } from "../plan/step.ts";
import { type ActionContext, createRetry, type Effect, refOf } from "./effect.ts";
import { onGroup, onPortGroups } from "./firewall-actions.ts";
import { onStorage, onVolume } from "./storage-actions.ts";

export function carryOut(context: ActionContext, action: Action): Effect | undefined {
  const { kind } = context.key;
  if (kind === "instance") return onInstance(context, action);
  if (kind === "storage") return onStorage(context, action);
  if (kind === "volume") return onVolume(context, action);
  if (kind === "group" || action.do === "retire-group") return onGroup(context, action);
  if (kind === "ports" && action.do !== "publish") return onPortGroups(context, action);
  if (kind === "machine" || kind === "ports") return onMachine(context, action);
  if (kind === "unit") onUnit(context, action);
  else return onModel(context, action);
  return undefined;
}

function onModel({ model, key, reason }: ActionContext, action: Action): Effect | undefined {
  const { uuid } = model.row;
  if (action.do === "elect") elect(model, model.applications.need(key.name), action.unit);
  if (action.do === "remove-application") removeApplication(model, model.applications.need(key.name));
  if (action.do === "remove-relation") removeRelation(model, model.relations.need(key.name));
  if (action.do === "harvest") recordStray(model, action.stray, { fate: { kind: "remove", reason } });
  if (action.do === "harvest-volume") recordStrayVolume(model, action.volume, { kind: action.fate, reason });
  if (action.do === "remove-model") removeModel(model);
  if (action.do === "abandon") abandonModel(model, reason);
  if (action.do !== "remove-shared") return undefined;
  const scope = { controller: model.world.controller.uuid, model: uuid };
  return { key, doing: "removing what its machines shared", run: (on) => on.removeShared(scope) };
}

function onUnit({ model, key, reason, at }: ActionContext, action: Action): void {
  const unit = model.units.need(key.name);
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
  if (action.do === "remove-machine") {
    closeRepairs(model, `machine ${machine.id}`, "the machine is gone", context.at);
    model.machines.delete(machine);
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

/** An attempt's create is sent once and never again: a second try is a new attempt, with a name of its own. */
function launch(context: ActionContext, machine: MachineRow, zone: string | null): Effect {
  const { model, random } = context;
  const token = random.hex(32);
  const attempt = recordAttempt(
    model,
    machine,
    { id: random.hex(3), tokenHash: context.digest(token), zone },
    context.at,
  );
  const spec = {
    mark: attempt.mark,
    base: machine.base,
    constraints: parseConstraints(machine.constraints),
    zone: zone ?? undefined,
    settings: cloudSettings(model.row.config),
    groups: [...groupsFor(model, machine.id).keys()],
  };
  const identity = {
    mark: attempt.mark,
    token,
    base: machine.base,
    architecture: architectureOf(model, machine),
    cloud: model.cloud,
  };
  const run = async (cloud: Cloud): Promise<void> => {
    const { id } = await cloud.create({ ...spec, ...(await context.bootData(identity)) });
    context.later(({ attempts }) => attempts.get(attempt.name) && attempts.update(attempt, { instanceId: id }));
  };
  return { key: instanceKey(attempt), doing: `creating ${attempt.name}`, run };
}

function onInstance(context: ActionContext, action: Action): Effect | undefined {
  const { model, view, key, reason, at } = context;
  const { attempts } = model;
  const attempt = attempts.need(key.name);
  const ref = refOf(attempt);
  const call = (doing: string, run: Effect["run"]): Effect => ({
    key,
    doing: `${doing} ${attempt.name}`,
    run,
  });

  switch (action.do) {
    case "start":
      if (!holdsSlot(view, attempt.startedAt)) attempts.update(attempt, { startedAt: at.steady });
      return call("starting", (cloud) => cloud.start(ref));
    case "stop":
      return call("stopping", (cloud) => cloud.stop(ref));
    case "delete":
      return call("deleting", (cloud) => cloud.remove(ref));
    case "release":
      return call("releasing", (cloud) => cloud.release(ref));
    case "read-boot-log":
      return call("reading the boot log of", (cloud) => cloud.bootLog(ref).then(lastWords, describeError));
    case "record-instance":
      attempts.update(attempt, { listed: true, instanceId: action.id });
      break;
    case "record-address":
      attempts.update(attempt, { publicAddress: action.publicAddress });
      break;
    case "restart":
      attempts.update(attempt, { restart: "stopping", startedAt: null });
      break;
    case "restarted":
      attempts.update(attempt, { restart: "done" });
      break;
    case "disown":
      noteInReport(model, `${reason}, and was left alone`);
      condemn(model, attempt, { kind: "disown", reason });
      break;
    case "forget":
      attempts.delete(attempt);
      break;
    case "fail": {
      const { stage, count, hold } = action;
      const retryMs = hold ? null : backOff(count, createRetry, context.random.fraction());
      const failure = { stage, count, cause: reason, failedAt: at.steady, retryMs };
      model.machines.update(model.machines.need(attempt.mark.machine), { failure });
      if (hold) attempts.update(attempt, { startedAt: null });
      else condemn(model, attempt, { kind: "remove", reason });
      break;
    }
    default:
  }
  return undefined;
}

function lastWords(log: string): string {
  const lines = log.split("\n").map((line) => line.trim());
  const last = lines.filter(Boolean).slice(-3).join(" | ").slice(-500);
  return last ? `its log ends: ${last}` : "its log is empty";
}
