import { GrigriError } from "../../base/errors.ts";
import { same } from "../../base/records.ts";
import { shellWord } from "../../base/text.ts";
import { charmOfUnit } from "../../model/charms.ts";
import { resourceOfUnit } from "../../model/refreshes.ts";
import { resourceKey } from "../../model/resource-rows.ts";
import { type AgentHandlers, runningUnit } from "./caller.ts";

export const resourceHandlers: AgentHandlers<"resource-get"> = {
  "resource-get"(context, { run, name }) {
    const { model } = context;
    const unit = runningUnit(context, run);
    const declared = charmOfUnit(model, unit).definition.resources.find((each) => each.name === name);
    const content = resourceOfUnit(model, unit, name);
    if (!declared || !content) {
      throw new GrigriError("not-found", `resource#${unit.application}/${name} not found`, {
        detail: declared
          ? `give it with "grigri attach-resource ${unit.application} ${shellWord(name)}=FILE"`
          : "the charm does not declare it",
      });
    }
    if (!same(content, model.unitResources.get(resourceKey(unit.name, name))?.content))
      model.unitResources.put({ unit: unit.name, name, content });
    return { name, filename: declared.type === "file" ? declared.filename : "content.yaml", sha256: content.sha256 };
  },
};
