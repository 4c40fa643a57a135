/** What `destroy-model`, `destroy-controller` and `kill-controller` show before and after. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { count } from "../base/names.ts";
import type { ClientFiles } from "../client/files.ts";
import { writeDurably } from "../host/files.ts";
import type { ModelInfo } from "../protocol/results.ts";
import { reportChanges } from "./output.ts";
import { modelContents, removalOrder } from "./render/model.ts";
import { indent } from "./render/text.ts";
import { tell, warn } from "./terminal.ts";

/** Grouped by model, or for a dry run, step by step. The controller's own model holds its instance, and goes last. */
export function controllerContents(name: string, models: readonly ModelInfo[], dryRun: boolean): string[] {
  const hostedFirst = models.toSorted((a, b) => Number(a.isController) - Number(b.isController));
  return dryRun ? [...hostedFirst.flatMap(removalOrder), `controller ${name}`] : hostedFirst.map(modelContents);
}

/** For a controller that cannot list what it holds. */
export function rememberedContents(files: ClientFiles, name: string, reason: string): string[] {
  if (!files.controller(name))
    return ["whatever carries its mark (it is unregistered, or its bootstrap was cut short)"];
  const models = new Set([...files.models(name).keys(), ...files.placesOf(name).map(({ model }) => model)]);
  return [
    ...[...models].map((model) => `model ${model} (as last seen)`),
    `whatever else it holds, which cannot be listed: ${reason}`,
  ];
}

export function reportDryRun(doomed: readonly string[], abandon: boolean): Promise<void> {
  const warnings = abandon ? ["with --abandon, the records would go without waiting for the cloud"] : [];
  return reportChanges({ changes: doomed.map((each) => `Will remove ${each}`), warnings }, true);
}

/** Nothing else remembers what was abandoned, so it is printed before the file, which may fail, is written. */
export function reportTeardown(
  files: ClientFiles,
  subject: string,
  { notes, abandoned }: { readonly notes: readonly string[]; readonly abandoned: readonly string[] },
): void {
  for (const line of notes) tell(line);
  if (abandoned.length === 0) return;
  const list = abandoned.join("\n");
  warn(`abandoned ${count(abandoned.length, "resource")}, never confirmed gone:\n${indent(list)}`);
  const folder = join(files.folder, "abandoned");
  const stamp = new Date().toISOString().replaceAll(/[-:]|\.\d+/g, "");
  const path = join(folder, `${subject.replaceAll(/[^\w.-]/g, "-")}-${stamp}.txt`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeDurably(path, `${list}\n`);
  tell(`The list is saved in ${path}`);
}
