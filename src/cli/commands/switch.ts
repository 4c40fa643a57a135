import { GrigriError } from "../../base/errors.ts";
import { notFound } from "../../base/suggest.ts";
import { ClientFiles, qualifiedName } from "../../client/files.ts";
import { refreshModels, shortName } from "../../client/models.ts";
import { chooseController, override, splitModelName } from "../../client/target.ts";
import { defineCommand } from "../command.ts";
import { refuseTogether, usageError } from "../flags.ts";
import { oneLine } from "../render/text.ts";
import { connectTo, controllerFlag, eitherName, modelFlag } from "../session.ts";
import { note, print } from "../terminal.ts";

function selected(files: ClientFiles, controller = files.currentController()): string {
  const model = controller && files.currentModel(controller);
  return model ? `${controller}:${model}` : (controller ?? "");
}

/** What commands would go to, which the environment may decide. */
function effective(files: ClientFiles): string {
  const { controller, record } = chooseController(files);
  const { model } = splitModelName(override("MODEL")?.value ?? "");
  if (model === undefined) return selected(files, controller);
  return `${controller}:${model.includes("/") ? model : `${record.user}/${model}`}`;
}

async function selectModel(files: ClientFiles, text: string): Promise<void> {
  const { controller: named, model: wanted } = splitModelName(text);
  if (named === undefined && files.currentController() === undefined && files.controllerNames().length > 0) {
    throw notFound("controller", text, files.controllerNames());
  }
  const target = chooseController(files, named);
  if (wanted === undefined) return files.select(target.controller);
  const models = await refreshModels(files, connectTo(target));
  const matches = models.filter((each) => [each.name, qualifiedName(each), each.uuid].includes(wanted));
  const model = matches.length > 1 ? matches.find(({ owner }) => owner === target.record.user) : matches[0];
  if (model) return files.select(target.controller, qualifiedName(model));
  if (matches.length > 1)
    throw usageError(`several models are named "${wanted}"`, `give one of: ${matches.map(qualifiedName).join(", ")}`);
  const names = models.map((each) => shortName(each, target.record.user));
  throw text.includes(":")
    ? notFound("model", wanted, names)
    : notFound("model or controller", wanted, [...names, ...files.controllerNames()]);
}

export const command = defineCommand({
  summary: "Choose the current controller and model, or print them.",
  details:
    'TARGET is a controller, a model or CONTROLLER:MODEL. If both have the name, "name:" is the controller\nand ":name" the model.',
  arguments: "[TARGET]",
  flags: { ...controllerFlag, ...modelFlag },
  examples: ["", "shop", "dev:shop"],
  async run([argument], flags) {
    const files = new ClientFiles();
    refuseTogether(flags, ["controller", "model"]);
    const model = flags.model && (flags.model.includes(":") ? flags.model : `:${flags.model}`);
    const wanted = eitherName(argument, flags.controller ? `${flags.controller}:` : model);
    if (wanted === undefined) return print(`${oneLine(effective(files))}\n`);

    const variable = override("MODEL") ?? override("CONTROLLER");
    if (variable) {
      throw new GrigriError("conflict", `cannot switch while ${variable.name} is set to "${variable.value}"`, {
        hint: `run: unset ${variable.name}`,
      });
    }
    const before = selected(files);
    if (files.controllerNames().includes(wanted)) files.select(wanted);
    else await selectModel(files, wanted);
    const after = selected(files);
    note(before === after ? `${after} (no change)` : `${before} -> ${after}`.trimStart());
  },
});
