/** Notes that other tools keep on a model, its applications, units and machines. */
import { GrigriError } from "../../base/errors.ts";
import { patched, type Strings, same } from "../../base/records.ts";
import type { Model } from "../../model/world.ts";
import { contentLimits } from "../../protocol/contents.ts";
import { isMachineName } from "./new-machines.ts";
import { edit, findApplication, findMachine, findModel, findUnit, type Handlers } from "./operation.ts";

type Holder = Readonly<{ title: string; held: Strings; save(annotations: Strings): void }>;

function holderOf(model: Model, entity: string): Holder {
  if (isMachineName(entity)) {
    const row = findMachine(model, entity);
    const save = (annotations: Strings): void => void model.machines.update(row, { annotations });
    return { title: `machine ${entity}`, held: row.annotations, save };
  }
  if (entity !== "" && !entity.includes("/")) {
    const row = findApplication(model, entity);
    const save = (annotations: Strings): void => void model.applications.update(row, { annotations });
    return { title: `"${entity}"`, held: row.annotations, save };
  }
  const name = entity && findUnit(model, entity).name;
  const row = model.annotations.get(name);
  const save = (data: Strings): void => {
    if (Object.keys(data).length > 0) model.annotations.put({ entity: name, data });
    else model.annotations.delete(row);
  };
  return { title: name || "the model", held: row?.data ?? {}, save };
}

export function allAnnotations({ annotations, applications, machines }: Model): Record<string, Strings> {
  const found: [string, Strings][] = [
    ...annotations.all().map(({ entity, data }): [string, Strings] => [entity, data]),
    ...applications.all().map((row): [string, Strings] => [row.name, row.annotations]),
    ...machines.all().map((row): [string, Strings] => [row.id, row.annotations]),
  ];
  return Object.fromEntries(found.filter(([, data]) => Object.keys(data).length > 0));
}

export const annotationOperations: Handlers<"annotations" | "set-annotations"> = {
  annotations: (context, { model, entity }) => holderOf(findModel(context, model), entity).held,

  "set-annotations": (context, params) =>
    edit(context, params, ({ model, changes }) => {
      const { title, held, save } = holderOf(model, params.entity);
      const next = patched(held, params.set);
      if (same(next, held)) return;
      const most = contentLimits.annotationCharacters;
      if (Object.entries(next).flat().join("").length > most)
        throw new GrigriError("too-large", `the annotations of ${title} would be larger than ${most / 1024} KiB`);
      save(next);
      changes.push(`Changed the annotations of ${title}`);
    }),
};
