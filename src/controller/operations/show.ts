import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import { charmOf } from "../../model/applications.ts";
import { historyOf } from "../../model/status-log.ts";
import type { HistoryKind } from "../../model/status-log-rows.ts";
import type { Model } from "../../model/world.ts";
import type { HistoryType } from "../../protocol/history-types.ts";
import type { PastStatus } from "../../protocol/show.ts";
import { applicationDetails, unitInfo } from "../views/details.ts";
import { modelStatus } from "../views/workload.ts";
import { findApplication, findMachine, findModel, findUnit, type Handlers } from "./operation.ts";

export const showOperations: Handlers<"show-unit" | "show-application" | "show-status-log"> = {
  "show-unit"(context, params) {
    const model = findModel(context, params.model);
    const units = params.units.map((name) => findUnit(model, name));
    const endpoints = units.flatMap(({ application }) =>
      charmOf(model, application).definition.endpoints.map(({ name }) => name),
    );
    const { endpoint } = params;
    if (endpoint !== undefined && !endpoints.includes(endpoint))
      throw notFound("endpoint", endpoint, new Set(endpoints));
    const relatedUnit = params.relatedUnit === undefined ? undefined : findUnit(model, params.relatedUnit).name;
    return Object.fromEntries(units.map((unit) => [unit.name, unitInfo(model, unit, { ...params, relatedUnit })]));
  },

  "show-application"(context, params) {
    const model = findModel(context, params.model);
    const entries = params.applications.map((name) => [name, applicationDetails(model, findApplication(model, name))]);
    return Object.fromEntries(entries);
  },

  "show-status-log"(context, params) {
    const { entity, last, from = 0 } = params;
    const history = historyFor(findModel(context, params.model), entity, params.type)
      .filter(({ since }) => since >= from)
      .sort((a, b) => a.since - b.since)
      .map(({ status, message, since, type }) => ({ status, ...(message && { message }), since, type }));
    return last ? history.slice(-last) : history;
  },
};

function historyFor(model: Model, entity: string | undefined, type: HistoryType | undefined): PastStatus[] {
  if (type === "model") {
    if (entity !== undefined && entity !== model.row.name)
      throw new GrigriError("usage", "--type model takes no name", { hint: `write --model ${entity}` });
    return [{ ...modelStatus(model.row), type }];
  }
  if (entity === undefined)
    throw new GrigriError("usage", "entity name is missing", { hint: "name a unit, a machine or an application" });
  const read = (kind: HistoryKind, name: string, shown: string = kind): PastStatus[] =>
    historyOf(model, kind, name).map((row) => ({ ...row, type: shown }));
  const ofMachine = (...kinds: HistoryKind[]): PastStatus[] => {
    const { id } = findMachine(model, entity);
    return kinds.flatMap((kind) => read(kind, id, id.includes("/") ? kind.replace("machine", "container") : kind));
  };
  const ofUnit = (...kinds: HistoryKind[]): PastStatus[] =>
    kinds.flatMap((kind) => read(kind, findUnit(model, entity).name));

  if (type === undefined && /^\d/.test(entity)) return ofMachine("machine", "juju-machine");
  switch (type ?? (entity.includes("/") ? "unit" : "application")) {
    case "unit":
      return ofUnit("juju-unit", "workload");
    case "workload":
      return ofUnit("workload");
    case "juju-unit":
      return ofUnit("juju-unit");
    case "machine":
    case "container":
      return ofMachine("machine");
    case "juju-machine":
    case "juju-container":
      return ofMachine("juju-machine");
    case "application":
      return read("application", findApplication(model, entity).name);
  }
}
