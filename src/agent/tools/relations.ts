import { GrigriError } from "../../base/errors.ts";
import type { RelationHook } from "../../base/hooks.ts";
import { applicationOf, compareNames, isApplicationName, isUnitName } from "../../base/names.ts";
import type { RelationContext } from "../../protocol/agent.ts";
import { fileFlag, keyValueArgs, readPatch, select } from "./settings.ts";
import { badArgument, type Flag, required, type ToolCall, type Tools } from "./tool.ts";

export const relationFlag: Flag = { short: "r", value: "ID", help: "a relation, as 3 or db:3; by default the hook's" };

function relationHook({ context }: ToolCall): RelationHook | undefined {
  return "relation" in context.run.hook ? context.run.hook : undefined;
}

/** The relation that `-r` names, or else the hook's own. */
export function chosenRelation(call: ToolCall): RelationContext {
  const text = required(call.flags.get("relation") ?? relationHook(call)?.relation.toString(), "relation id");
  const id = text.slice(text.lastIndexOf(":") + 1);
  if (!/^\d+$/.test(id)) throw badArgument(`invalid value "${text}" for option -r: invalid relation id`);
  const relation = call.context.run.relations.find((known) => known.id === Number(id));
  if (relation === undefined) throw badArgument(`invalid value "${text}" for option -r: relation not found`);
  return relation;
}

/** Whose data `relation-get` reads. */
function chosenOwner(call: ToolCall): string {
  const wantsApplication = call.flags.has("app");
  const named = call.args[1];
  if (!named) {
    const hook = relationHook(call);
    const remote = required(hook?.remoteUnit ?? hook?.remoteApplication, "unit or application");
    return wantsApplication ? applicationOf(remote) : remote;
  }
  if (isUnitName(named)) return wantsApplication ? applicationOf(named) : named;
  if (!isApplicationName(named)) throw badArgument(`invalid unit name "${named}"`);
  if (!wantsApplication) throw badArgument(`expected unit name, got application name "${named}"`);
  return named;
}

export const relationTools: Tools = {
  "relation-ids": {
    summary: "List the relations of an endpoint, by default the hook's.",
    args: { usage: "[ENDPOINT]", most: 1 },
    prints: true,
    run(call) {
      const endpoint = required(call.args[0] ?? relationHook(call)?.endpoint, "endpoint name");
      const relations = call.context.run.relations.filter((known) => known.endpoint === endpoint && !known.broken);
      return relations.map(({ id }) => `${endpoint}:${id}`).sort(compareNames);
    },
  },
  "relation-list": {
    summary: "List the remote units of a relation.",
    flags: { relation: relationFlag, app: { help: "print the remote application instead" } },
    prints: true,
    run(call) {
      const relation = chosenRelation(call);
      return call.flags.has("app") ? relation.remoteApplication : relation.units.toSorted();
    },
  },
  "relation-get": {
    summary: "Print the relation data of a unit or an application, by default the hook's remote one.",
    args: { usage: "[KEY|-] [UNIT|APPLICATION]", most: 2 },
    flags: { relation: relationFlag, app: { help: "read an application's data" } },
    prints: true,
    async run(call) {
      return select(await call.context.bag(chosenRelation(call).id, chosenOwner(call)).read(), call.args[0]);
    },
  },
  "relation-set": {
    summary: "Change this unit's relation data when the hook succeeds. An empty value deletes.",
    args: keyValueArgs,
    flags: { relation: relationFlag, app: { help: "change the application's data; leader only" }, file: fileFlag },
    async run(call) {
      const { context, flags } = call;
      const relation = chosenRelation(call);
      const patch = await readPatch(call);
      if (flags.has("app") && !(await context.isLeader())) {
        throw new GrigriError("unauthorized", "cannot write relation settings");
      }
      await context.bag(relation.id, flags.has("app") ? context.application : context.run.unit).write(patch);
    },
  },
  "relation-model-get": {
    summary: "Print the UUID of the model at the other end of a relation.",
    flags: { relation: relationFlag },
    prints: true,
    run(call) {
      chosenRelation(call);
      return { uuid: call.context.model };
    },
  },
};
