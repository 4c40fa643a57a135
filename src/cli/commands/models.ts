import { compareNames } from "../../base/names.ts";
import { ClientFiles, type KnownModel, qualifiedName } from "../../client/files.ts";
import { refreshModels, shortName } from "../../client/models.ts";
import { chooseController } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { toggle } from "../flags.ts";
import { emit, emitDocument, formatFlags } from "../output.ts";
import { modelDocument, modelState, unitCount } from "../render/model.ts";
import { cloudAndRegion } from "../render/status.ts";
import { table } from "../render/table.ts";
import { oneLine } from "../render/text.ts";
import { connectTo, controllerFlag } from "../session.ts";

export const command = defineCommand({
  summary: "List the models of a controller that you have access to.",
  flags: {
    ...controllerFlag,
    all: toggle("List every model that you can see, which is also the default"),
    uuid: toggle("Add each model's UUID to the table"),
    ...formatFlags("tabular", "json", "yaml"),
  },
  unsupported: ["--user", "--exact-time"],
  examples: ["", "-c dev --format json"],
  async run(_args, { controller: named, uuid, format, output }) {
    const files = new ClientFiles();
    const target = chooseController(files, named);
    const { controller } = target;
    const nameOf = (model: KnownModel): string => shortName(model, target.record.user);
    const models = (await refreshModels(files, connectTo(target))).toSorted((a, b) =>
      compareNames(nameOf(a), nameOf(b)),
    );
    const current = models.find((model) => qualifiedName(model) === files.currentModel(controller));
    if (format !== "tabular") {
      const documents = models.map((model) => modelDocument(model, controller));
      return emitDocument({ models: documents, "current-model": current && nameOf(current) }, { format, output });
    }
    const rows = models.map((model) => [
      model === current ? `${nameOf(model)}*` : nameOf(model),
      ...(uuid ? [model.uuid] : []),
      cloudAndRegion(model),
      model.cloudType,
      modelState(model),
      model.machines.length,
      unitCount(model) || "-",
      model.access,
    ]);
    const headings = [
      "Model",
      ...(uuid ? ["UUID"] : []),
      "Cloud/Region",
      "Type",
      "Status",
      "Machines",
      "Units",
      "Access",
    ];
    const list = table(headings, rows, { right: ["Machines", "Units"] });
    return emit(`Controller: ${oneLine(controller)}\n\n${list}`, output);
  },
});
