import { applicationOf, compareNames } from "../../base/names.ts";
import type { ModelView } from "../../model/world.ts";
import { exposition } from "../views/exposition.ts";
import { controllerMetrics } from "../views/metrics.ts";
import { findModel, type Handlers, type Params } from "./operation.ts";

const namesOffered = 1000;

function namesOf(model: ModelView, kind: Params<"entity-names">["kinds"][number], of: string): string[] {
  if (kind === "storage") return model.storage.keys();
  if (kind !== "action" && kind !== "option") return model[`${kind}s`].keys();
  const application = model.applications.get(applicationOf(of));
  return application ? Object.keys(model.charms.need(application.charm).definition[`${kind}s`]) : [];
}

export const historyOperations: Handlers<"history" | "metrics" | "entity-names"> = {
  async history(context, params) {
    const { uuid } = findModel(context, params.model).row;
    await context.state.durable();
    const events = (await context.ports.journal.history?.({ ...params, model: uuid })) ?? [];
    return events.map(({ model: _, ...entry }) => entry);
  },

  metrics: (context) => exposition(controllerMetrics(context)),

  "entity-names"(context, { kinds, of, prefix, ...params }) {
    const model = findModel(context, params.model);
    const names = kinds.flatMap((kind) => namesOf(model, kind, of)).filter((name) => name.startsWith(prefix));
    return names.slice(0, namesOffered).sort(compareNames);
  },
};
