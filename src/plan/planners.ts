import { relationKey } from "../model/relations.ts";
import type { ModelView } from "../model/world.ts";
import { planApplication, planRelation } from "./application.ts";
import { planInstance } from "./instance.ts";
import { planMachine } from "./machine.ts";
import { modelKey, planModel } from "./model.ts";
import { planPorts } from "./ports.ts";
import { type Key, type Kind, rest, type Step, type View } from "./step.ts";
import { planUnit } from "./unit.ts";

/** The one next step for a key. The same call drives the work and explains it, so the two cannot differ. */
export function plan(view: View, { kind, name }: Key): Step {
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
  }
}

export function everyKey(model: ModelView): Key[] {
  const of = (kind: Kind, names: string[]): Key[] => names.map((name) => ({ kind, name }));
  return [
    ...of("instance", model.attempts.keys()),
    ...of("machine", model.machines.keys()),
    ...of("ports", model.machines.keys()),
    ...of("application", model.applications.keys()),
    ...of("unit", model.units.keys()),
    ...of("relation", model.relations.keys()),
    modelKey,
  ];
}

/** A key as a user would name it. */
export function subjectOf(model: ModelView, { kind, name }: Key): string {
  if (kind === "model") return `model ${model.row.name}`;
  if (kind === "ports") return `ports of machine ${name}`;
  if (kind === "instance") return `machine ${model.attempts.get(name)?.mark.machine ?? name}`;
  const relation = kind === "relation" ? model.relations.get(name) : undefined;
  return `${kind} ${relation ? relationKey(relation) : name}`;
}
