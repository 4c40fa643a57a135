import { notFound } from "../../base/suggest.ts";
import type { Model } from "../../model/world.ts";
import type { Reason } from "../../plan/explain.ts";
import type { StreamEvents } from "../../protocol/results.ts";
import type { StatusReport } from "../../protocol/status.ts";
import { firewallWarnings } from "../views/firewall.ts";
import { statusReport } from "../views/status.ts";
import { workloadStatus } from "../views/workload.ts";
import { follow, progressOf } from "./follow.ts";
import { type CallContext, findModel, type Handlers, type Params, type StreamHandlers } from "./operation.ts";

const workloadStatuses = ["active", "blocked", "waiting", "maintenance", "unknown"];

function status(context: CallContext, params: Params<"status">): StatusReport {
  const { engine, world, ports } = context;
  const model = findModel(context, params.model);
  const [view, now] = [engine.view(model), ports.clock.now()];
  const warnings = model.groups.size > 0 ? firewallWarnings(view, engine.observers.firewall(model).list, now) : [];
  return statusReport(view, world.controller.name, params.only, now, warnings);
}

function unitsNotIn(model: Model, statuses: readonly string[]): Reason[] {
  return model.units.all().flatMap((unit) => {
    const { status, message } = workloadStatus(model, unit);
    return statuses.includes(status)
      ? []
      : [{ subject: `unit ${unit.name}`, reason: `${status}${message && `: ${message}`}` }];
  });
}

export const statusOperations: Handlers<"status"> = { status };

export const statusStreams: StreamHandlers<"watch-status" | "wait" | "debug-log"> = {
  "watch-status"(context, params, signal) {
    const { uuid } = findModel(context, params.model).row;
    return follow(context, signal, { concerns: (models) => models.has(uuid), look: () => status(context, params) });
  },

  wait(context, params, signal) {
    const { engine } = context;
    const { uuid } = findModel(context, params.model).row;
    const odd = params.statuses.find((each) => !workloadStatuses.includes(each));
    if (odd !== undefined) throw notFound("workload status", odd, workloadStatuses);
    // No planner has anything to do or to wait for. Nothing is due, so nothing more can happen unprompted.
    const settled = (): boolean => !engine.loop.isBusy(uuid) && engine.loop.waiting(uuid).size === 0;
    const look = (): StreamEvents["wait"] => {
      const model = findModel(context, params.model);
      if (!settled()) {
        const { causes, more } = engine.causes(model);
        return {
          state: causes.some(({ trouble }) => trouble === "hook") ? "failed" : "waiting",
          ...progressOf(causes, more),
        };
      }
      const unmet = unitsNotIn(model, params.statuses.length > 0 ? params.statuses : ["active"]);
      return { state: params.statuses.length > 0 && unmet.length > 0 ? "waiting" : "settled", ...progressOf(unmet) };
    };
    return follow(context, signal, {
      concerns: (models) => models.has(uuid),
      urgent: settled,
      look,
      isLast: ({ state }) => state !== "waiting",
    });
  },

  async *"debug-log"(context, params, signal) {
    const { ports, world } = context;
    if (params.model !== null) {
      return yield* ports.logs.read({ ...params, model: findModel(context, params.model).row.uuid }, signal);
    }
    for await (const entries of ports.logs.read(params, signal)) {
      yield entries.map(({ model = "", ...entry }) => ({ ...entry, model: world.model(model)?.row.name ?? model }));
    }
  },
};
