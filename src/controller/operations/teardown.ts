import { GrigriError } from "../../base/errors.ts";
import { storageUndecided } from "../../base/volumes.ts";
import { stuckWatch } from "../../engine/stuck.ts";
import { destroyModel } from "../../model/models.ts";
import { isPersistent } from "../../model/storage.ts";
import type { Model } from "../../model/world.ts";
import { modelKey } from "../../plan/model.ts";
import { instanceKey, keysOf } from "../../plan/step.ts";
import type { StreamEvents } from "../../protocol/results.ts";
import { follow, progressOf } from "./follow.ts";
import { type CallContext, findModel, type Handlers, type Params, type StreamHandlers } from "./operation.ts";

/** Whoever repeats the command has probably mended something, and should not have to sit out a back-off. */
function retryEverything({ engine }: CallContext, model: Model): void {
  const ledger = [...model.attempts.all().map(instanceKey), ...keysOf("volume", model.volumes.keys())];
  for (const key of [...ledger, ...keysOf("group", model.groups.keys()), modelKey]) engine.retry(model, key);
}

/** Refuses to go on without a user's word on the volumes. */
function termsFor(
  models: readonly Model[],
  params: Params<"destroy-model" | "destroy-controller">,
): Parameters<typeof destroyModel>[1] {
  const undecided = models.flatMap(({ row, storage }) => {
    const ids = storage.all().flatMap((each) => (isPersistent(each) && !each.fate ? each.id : []));
    return ids.length > 0 ? { message: `model "${row.name}": ${ids.join(", ")}` } : [];
  });
  if (undecided.length > 0 && !params.storage) throw storageUndecided(undecided);
  return { ...params, storage: params.storage === "destroy" ? "remove" : params.storage };
}

export const teardownOperations: Handlers<"destroy-model" | "destroy-controller"> = {
  "destroy-model"(context, params) {
    const model = findModel(context, params.model);
    if (model.row.isController) {
      throw new GrigriError("conflict", "the controller's own model cannot be destroyed alone", {
        hint: 'run "grigri destroy-controller"',
      });
    }
    context.state.transact((at) => destroyModel(model, termsFor([model], params), at));
    retryEverything(context, model);
    return { uuid: model.row.uuid };
  },

  "destroy-controller"(context, params) {
    const { world, state } = context;
    const occupied = world
      .models()
      .filter(
        ({ row, machines, applications }) =>
          !row.isController && !row.teardown && machines.size + applications.size > 0,
      );
    if (occupied.length > 0 && !params.destroyAllModels) {
      throw new GrigriError(
        "conflict",
        `the controller has live models: ${occupied.map(({ row }) => row.name).join(", ")}`,
        {
          hint: "add --destroy-all-models to destroy them with it",
        },
      );
    }
    const terms = termsFor(world.models(), params);
    state.transact((at) => {
      const { controller, tables } = world;
      // From here on, every report is part of the controller's own.
      if (controller.life === "alive")
        for (const report of tables.reports.all()) if (!world.model(report.model)) tables.reports.delete(report);
      tables.controllers.update(controller, { life: "dying" });
      for (const model of world.models()) destroyModel(model, terms, at);
    });
    for (const model of world.models()) retryEverything(context, model);
    return null;
  },
};

export const teardownStreams: StreamHandlers<"watch-removal"> = {
  "watch-removal"(context, params, signal) {
    const { world, engine } = context;
    const { reports } = world.tables;
    const one = params.model === undefined ? undefined : reports.get(params.model);
    if (params.model === undefined ? world.controller.life === "alive" : !one) {
      throw new GrigriError("not-found", "no such teardown has begun");
    }
    const followed = (): string[] => (one ? [one.model] : reports.keys());
    const pending = (uuid: string): boolean => engine.loop.isBusy(uuid) || engine.loop.waiting(uuid).size > 0;
    const done = (): boolean =>
      followed().every((uuid) => !world.model(uuid) || (world.model(uuid)?.row.isController && !pending(uuid)));
    const isStuck = stuckWatch(context.ports.clock);
    const look = (): StreamEvents["watch-removal"] => {
      const named = (model: string, text: string): string =>
        one || text === `model ${model}` ? text : `${model}: ${text}`;
      let more = 0;
      const causes = followed().flatMap((uuid) => {
        const model = world.model(uuid);
        if (!model) return [];
        const found = engine.causes(model);
        more += found.more;
        return found.causes.map((cause) => ({ ...cause, subject: named(model.row.name, cause.subject) }));
      });
      const notes = followed().flatMap(
        (uuid) => reports.get(uuid)?.notes.map((note) => named(reports.need(uuid).name, note)) ?? [],
      );
      const abandoned = followed().flatMap((uuid) => reports.get(uuid)?.abandoned ?? []);
      return { done: done(), stuck: isStuck(causes), notes, abandoned, ...progressOf(causes, more) };
    };
    const concerns = (models: ReadonlySet<string>): boolean => !one || models.has(one.model);
    return follow(context, signal, { concerns, urgent: done, look, isLast: (event) => event.done });
  },
};
