/** A whole model, for programs that keep a copy of it, and the charms that they add ahead of a deploy. */

import { GrigriError } from "../../base/errors.ts";
import { mapValues } from "../../base/records.ts";
import { localCharmUrl } from "../../charm/bundle-plan.ts";
import type { State } from "../../engine/state.ts";
import { charmOf } from "../../model/applications.ts";
import { addCharm, dropUnusedCharm, isCharmUsed } from "../../model/charms.ts";
import { isPeer, relationKey } from "../../model/relations.ts";
import type { Model } from "../../model/world.ts";
import {
  contentLimits,
  type ModelContents,
  type RelationEnd,
  type TaskSummary,
  type WholeModel,
} from "../../protocol/contents.ts";
import { charmUrl } from "../views/charm-url.ts";
import { statusReport } from "../views/status.ts";
import { allAnnotations } from "./annotations.ts";
import { follow } from "./follow.ts";
import { shownConfig } from "./models.ts";
import {
  type CallContext,
  edit,
  findModel,
  type Handlers,
  requireLiveModel,
  type StreamHandlers,
} from "./operation.ts";

function contentsOf(model: Model): ModelContents {
  const end = (application: string, name: string): RelationEnd[] =>
    charmOf(model, application)
      .definition.endpoints.filter((endpoint) => endpoint.name === name)
      .map((endpoint) => ({ application, endpoint }));
  const applications = model.applications.all().map((row) => {
    const { subordinate } = charmOf(model, row.name).definition;
    return [
      row.name,
      { charmUrl: charmUrl(model, row), subordinate, constraints: row.constraints, config: row.config },
    ];
  });
  return {
    applications: Object.fromEntries(applications),
    relations: model.relations.all().map((row) => ({
      id: row.id,
      key: relationKey(row),
      dying: row.life === "dying",
      ends: [
        ...(isPeer(row) ? [] : end(row.requirer, row.requirerEndpoint)),
        ...end(row.provider, row.providerEndpoint),
      ],
    })),
  };
}

function tasksOf(model: Model): TaskSummary[] {
  return model.tasks.all().flatMap(({ operation, run: _, ...task }) => {
    const { local, action, params, enqueued } = model.operations.need(operation);
    return local ? [] : { ...task, action, params, enqueued };
  });
}

function wholeModel(context: CallContext, name: string): WholeModel {
  const { engine, world, ports } = context;
  const model = findModel(context, name);
  const { uuid, owner, isController, teardown, constraints } = model.row;
  const config = mapValues(shownConfig(model), ({ value }) => value);
  const { status } = statusReport(engine.view(model), world.controller.name, [], ports.clock.now(), []);
  const controllerUuid = world.controller.uuid;
  return {
    ...contentsOf(model),
    model: { uuid, owner, controllerUuid, isController, dying: teardown !== null, constraints, config },
    status: { model: status.model, machines: status.machines, applications: status.applications },
    tasks: tasksOf(model),
    annotations: allAnnotations(model),
  };
}

export const contentOperations: Handlers<"model-contents" | "add-charm" | "show-charm"> = {
  "model-contents": (context, params) => contentsOf(findModel(context, params.model)),

  async "add-charm"(context, params) {
    const definition = await context.ports.charms.definition(params.charm);
    // The model would keep whatever archive it names.
    if (definition.beneath) throw new GrigriError("invalid", "cannot add this archive: it is a patch over another");
    let url = "";
    const changed = edit(context, params, ({ model, changes }) => {
      requireLiveModel(model);
      const isNew = !model.charms.get(params.charm);
      url = localCharmUrl(addCharm(model, params.charm, definition));
      if (isNew) changes.push(`Added charm ${url}`);
      const unused = model.charms.keys().filter((sha256) => !isCharmUsed(model, sha256));
      for (const sha256 of unused.slice(0, -contentLimits.unusedCharms)) dropUnusedCharm(model, sha256);
    });
    return { ...changed, url };
  },

  "show-charm"(context, { url, ...params }) {
    const model = findModel(context, params.model);
    const user = model.applications.find((application) => charmUrl(model, application) === url);
    if (user) return { ...model.charms.need(user.charm), revision: user.charmRevision, url };
    const added = model.charms.all().findLast((charm) => localCharmUrl(charm) === url);
    if (added) return { ...added, url };
    throw new GrigriError("not-found", `charm "${url}" not found`, { hint: "upload it to this model first" });
  },
};

/** An agent comes to count as lost by the clock alone. */
const staleMs = 5000;
type Looks = Map<string, Readonly<{ whole: WholeModel; at: number }>>;
const looks = new WeakMap<State, Looks>();

/** By model, the last look since it changed. Scripts keep a watcher each, and all see the same. */
function looksOf(state: State): Looks {
  const known: Looks = looks.get(state) ?? new Map();
  if (!looks.has(state)) {
    looks.set(state, known);
    state.onChange((changes) => {
      if (known.size > 0) for (const { model, key } of changes) known.delete(model ?? key);
    });
  }
  return known;
}

export const contentStreams: StreamHandlers<"watch-model"> = {
  "watch-model"(context, params, signal) {
    const { uuid } = findModel(context, params.model).row;
    const known = looksOf(context.state);
    const look = (): WholeModel => {
      const [last, at] = [known.get(uuid), context.ports.clock.steady()];
      if (last && at - last.at < staleMs) return last.whole;
      const whole = wholeModel(context, uuid);
      known.set(uuid, { whole, at });
      return whole;
    };
    const concerns = (models: ReadonlySet<string>): boolean => {
      // The planners' reasons are part of the status, and can change with no row.
      if (models.has(uuid)) known.delete(uuid);
      return models.has(uuid);
    };
    return follow(context, signal, { concerns, look });
  },
};
