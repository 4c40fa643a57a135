import { purposesOf } from "../model/firewall.ts";
import { relationKey } from "../model/relations.ts";
import type { ModelView } from "../model/world.ts";
import { planApplication, planRelation } from "./application.ts";
import { planGroup } from "./group.ts";
import { planInstance } from "./instance.ts";
import { planMachine } from "./machine.ts";
import { modelKey, planModel } from "./model.ts";
import { planPorts } from "./ports.ts";
import { heldByRestore } from "./restore.ts";
import { planSecret, secretKeys } from "./secret.ts";
import { type Key, keysOf, rest, type Step, type View } from "./step.ts";
import { planStorage } from "./storage.ts";
import { planMachineTasks, taskKeysOn } from "./task.ts";
import { planUnit } from "./unit.ts";
import { planVolume } from "./volume.ts";

/** The one next step for a key. The same call drives the work and explains it, so the two cannot differ. */
export function plan(view: View, key: Key): Step {
  return heldByRestore(view, key, planKey(view, key));
}

function planKey(view: View, { kind, name }: Key): Step {
  const { model } = view;
  const using = <Row>(row: Row | undefined, planner: (view: View, row: Row) => Step): Step =>
    row === undefined ? rest : planner(view, row);
  switch (kind) {
    case "model":
      return planModel(view);
    case "application":
      return using(model.applications.get(name), planApplication);
    case "unit":
      return using(model.units.get(name), planUnit);
    case "relation":
      return using(model.relations.get(name), planRelation);
    case "machine":
      return using(model.machines.get(name), planMachine);
    case "instance":
      return using(model.attempts.get(name), planInstance);
    case "ports":
      return using(model.machines.get(name), planPorts);
    case "storage":
      return using(model.storage.get(name), planStorage);
    case "volume":
      return using(model.volumes.get(name), planVolume);
    case "secret":
      return planSecret(view, name);
    case "tasks":
      return planMachineTasks(view, name);
    case "group":
      return planGroup(view, name);
  }
}

export function everyKey(model: ModelView): Key[] {
  return [
    ...keysOf("group", purposesOf(model)),
    ...keysOf("instance", model.attempts.keys()),
    ...keysOf("machine", model.machines.keys()),
    ...keysOf("ports", model.machines.keys()),
    ...keysOf("application", model.applications.keys()),
    ...keysOf("unit", model.units.keys()),
    ...keysOf("relation", model.relations.keys()),
    ...keysOf("storage", model.storage.keys()),
    ...keysOf("volume", model.volumes.keys()),
    ...secretKeys(model),
    ...model.machines.keys().flatMap((id) => taskKeysOn(model, id)),
    modelKey,
  ];
}

/** A key as a user would name it. */
export function subjectOf(model: ModelView, { kind, name }: Key): string {
  if (kind === "model") return `model ${model.row.name}`;
  if (kind === "ports") return `ports of machine ${name}`;
  if (kind === "tasks") return `machine ${name}`;
  if (kind === "instance") return `machine ${model.attempts.get(name)?.mark.machine ?? name}`;
  if (kind === "volume") return `storage ${model.volumes.get(name)?.mark.storage ?? name}`;
  if (kind === "group") return `security group ${name}`;
  const relation = kind === "relation" ? model.relations.get(name) : undefined;
  return `${kind} ${relation ? relationKey(relation) : name}`;
}
