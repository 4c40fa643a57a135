/** Answers an agent. Each call acts for the unit whose hook or task is running on that agent's machine, and for no other. */

import { GrigriError } from "../../base/errors.ts";
import { hookName } from "../../base/hooks.ts";
import { applicationOf, unitTag } from "../../base/names.ts";
import { patched, same } from "../../base/records.ts";
import type { Status, UnitRow } from "../../model/entities.ts";
import { bagSeenBy, isPeer, sideOf } from "../../model/relations.ts";
import { completeRun, failRun, postponeRun } from "../../model/runs.ts";
import { askForReboot } from "../../model/tasks.ts";
import { within } from "../../model/world.ts";
import type { AgentCall } from "../../protocol/agent.ts";
import { limits } from "../../protocol/wire.ts";
import { cloudSpec } from "../views/cloud-spec.ts";
import { goalState } from "../views/goal-state.ts";
import { applicationStatus, workloadStatus } from "../views/workload.ts";
import { type AgentHandlers, isLeader, runningLeader, runningUnit } from "./caller.ts";
import { logHandlers } from "./log-intake.ts";
import { resourceHandlers } from "./resources.ts";
import { secretHandlers } from "./secrets.ts";
import { taskHandlers } from "./tasks.ts";
import { admitWrites, tooLarge } from "./writes.ts";

export type SessionCall = Exclude<AgentCall, "hello">;

export const agentHandlers: AgentHandlers<SessionCall> = {
  ...secretHandlers,
  ...resourceHandlers,
  ...taskHandlers,
  ...logHandlers,

  finish(context, { run: id, outcome }) {
    const { model, machine, ports, at } = context;
    const run = model.runs.get(machine);
    if (run?.id !== id) return null;
    const unit = model.units.need(run.unit);
    const refusal = outcome.kind === "completed" ? admitWrites(context, unit, outcome.writes) : undefined;
    if (outcome.kind === "completed" && refusal === undefined) {
      if (outcome.reboot) askForReboot(model, machine, unit.name);
      completeRun(model, run, outcome.writes, at);
      return null;
    }
    if (outcome.kind === "rebooting" && askForReboot(model, machine, unit.name)) {
      postponeRun(model, run, at);
      return null;
    }
    const cutShort =
      outcome.kind === "rebooting" ? "it asked for a reboot during a teardown" : "its agent was restarted while it ran";
    const detail = refusal ?? (outcome.kind === "failed" ? outcome.detail : cutShort);
    const cause = { detail: detail.slice(0, limits.statusLength), interrupted: outcome.kind === "interrupted" };
    failRun(model, run, cause, ports.random.fraction(), at);
    const message = `hook "${hookName(run.delivery.hook)}" failed: ${cause.detail}`;
    ports.logs.append(model.row.uuid, [
      { time: at.wall, entity: unitTag(run.unit), level: "ERROR", module: "juju.worker.uniter", message },
    ]);
    return null;
  },

  "read-bag"(context, { run, relation: id, owner }) {
    const { model } = context;
    const unit = runningUnit(context, run);
    const relation = model.relations.get(id);
    if (!relation || !model.members.get(within(id, unit.name)))
      throw new GrigriError("not-found", "relation not found");
    const remote = applicationOf(owner) === sideOf(relation, unit.application).remoteApplication;
    const mine = owner === unit.name || (owner === unit.application && (isPeer(relation) || isLeader(model, unit)));
    if (!remote && !mine) throw new GrigriError("unauthorized", "permission denied");
    const bag = bagSeenBy(model, unit, id, owner);
    if (!bag && owner.includes("/"))
      throw new GrigriError("not-found", `cannot read settings for unit "${owner}": settings not found`);
    return bag?.data ?? {};
  },

  "read-state": (context, { run }) => context.model.unitStates.get(runningUnit(context, run).name)?.data ?? {},

  "is-leader": (context, { run }) => isLeader(context.model, runningUnit(context, run)),

  "leader-set"(context, { run, patch }) {
    const { applications } = context.model;
    const application = applications.need(runningLeader(context, run).application);
    const leaderSettings = patched(application.leaderSettings, patch);
    if (tooLarge(leaderSettings))
      throw new GrigriError("too-large", `leader settings are limited to ${limits.bagBytes} bytes`);
    if (!same(leaderSettings, application.leaderSettings)) {
      applications.update(application, { leaderSettings, leaderVersion: application.leaderVersion + 1 });
    }
    return null;
  },

  "status-set"(context, { run, application: forApplication, status, message: whole }) {
    const { model, at } = context;
    const message = whole.slice(0, limits.statusLength);
    const differs = (old: Status | null): boolean => old?.status !== status || old.message !== message;
    const unit = forApplication ? runningLeader(context, run) : runningUnit(context, run);
    const application = model.applications.need(unit.application);
    if (forApplication) {
      if (differs(application.status))
        model.applications.update(application, { status: { status, message, since: at.wall } });
    } else if (differs(unit.workload) || !unit.workload?.byCharm) {
      model.units.update(unit, { workload: { status, message, since: at.wall, byCharm: true } });
    }
    return null;
  },

  "status-get"(context, { run, application: forApplication }) {
    const { model } = context;
    const brief = ({ status, message }: Status): { status: string; message: string } => ({ status, message });
    // A hook that is being retried sees the status that its charm set, not its own failure.
    const ofUnit = (unit: UnitRow): Status => workloadStatus(model, { ...unit, failure: null });
    if (!forApplication) return { ...brief(ofUnit(runningUnit(context, run))), units: {} };
    const application = model.applications.need(runningLeader(context, run).application);
    const units = model.units.where("application", application.name);
    const status = applicationStatus(model, application, units.map(ofUnit));
    return { ...brief(status), units: Object.fromEntries(units.map((unit) => [unit.name, brief(ofUnit(unit))])) };
  },

  "version-set"(context, { run, version }) {
    const { applications } = context.model;
    const application = applications.need(runningUnit(context, run).application);
    const workloadVersion = version.slice(0, limits.statusLength);
    if (workloadVersion !== application.workloadVersion) applications.update(application, { workloadVersion });
    return null;
  },

  "goal-state": (context, { run }) => goalState(context.model, runningUnit(context, run)),

  "credential-get": (context, { run }) => cloudSpec(context, runningUnit(context, run).application),
};
