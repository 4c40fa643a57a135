import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import { charmOf } from "../../model/applications.ts";
import { wholeHistory } from "../../model/status-log.ts";
import { type HistoryKind, historyKey, type StatusPageRow } from "../../model/status-log-rows.ts";
import type { Model } from "../../model/world.ts";
import type { HistoryType } from "../../protocol/history-types.ts";
import type { PastStatus } from "../../protocol/show.ts";
import { applicationDetails, unitInfo } from "../views/details.ts";
import { modelStatus } from "../views/workload.ts";
import { type CallContext, findApplication, findMachine, findModel, findUnit, type Handlers } from "./operation.ts";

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

  async "show-status-log"(context, params) {
    const { entity, last, from = 0 } = params;
    const history = (await historyFor(context, findModel(context, params.model), entity, params.type))
      .filter(({ since }) => since >= from)
      .sort((a, b) => a.since - b.since)
      .map(({ status, message, since, type }) => ({ status, ...(message && { message }), since, type }));
    return last ? history.slice(-last) : history;
  },
};

async function readHistory({ state, ports }: CallContext, model: Model, kind: HistoryKind, entity: string) {
  const { uuid } = model.row;
  const log = model.statusLogs.get(historyKey(kind, entity));
  if (!log?.page) return log?.entries ?? [];
  await state.durable();
  return wholeHistory(log, (await ports.journal.find("statusPages", uuid, { kind, entity })) as StatusPageRow[]);
}

async function historyFor(
  context: CallContext,
  model: Model,
  entity: string | undefined,
  type: HistoryType | undefined,
): Promise<PastStatus[]> {
  if (type === "model") {
    if (entity !== undefined && entity !== model.row.name)
      throw new GrigriError("usage", "--type model takes no name", { hint: `write --model ${entity}` });
    return [{ ...modelStatus(model.row), type }];
  }
  if (entity === undefined)
    throw new GrigriError("usage", "entity name is missing", { hint: "name a unit, a machine or an application" });
  const read = async (kinds: HistoryKind[], name: string, isContainer = false): Promise<PastStatus[]> => {
    const ofKind = async (kind: HistoryKind): Promise<PastStatus[]> => {
      const shown = isContainer ? kind.replace("machine", "container") : kind;
      return (await readHistory(context, model, kind, name)).map((entry) => ({ ...entry, type: shown }));
    };
    return (await Promise.all(kinds.map(ofKind))).flat();
  };
  const ofMachine = (...kinds: HistoryKind[]): Promise<PastStatus[]> => {
    const { id } = findMachine(model, entity);
    return read(kinds, id, id.includes("/"));
  };
  const ofUnit = (...kinds: HistoryKind[]): Promise<PastStatus[]> => read(kinds, findUnit(model, entity).name);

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
      return read(["application"], findApplication(model, entity).name);
  }
}
