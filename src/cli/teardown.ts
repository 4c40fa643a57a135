/** What `destroy-model`, `destroy-controller` and `kill-controller` show before and after. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { count } from "../base/names.ts";
import { type StorageChoice, storageUndecided } from "../base/volumes.ts";
import type { ClientFiles } from "../client/files.ts";
import { unusedPath, writeDurably } from "../host/files.ts";
import type { ModelInfo } from "../protocol/results.ts";
import { reportChanges } from "./output.ts";
import { modelContents, removalOrder } from "./render/model.ts";
import { indent } from "./render/text.ts";
import { tell, warn } from "./terminal.ts";

export interface Listing {
  /** Step by step, rather than grouped by model. */
  readonly dryRun: boolean;
  readonly storage: StorageChoice | undefined;
}

/** The controller would refuse for want of a word on the volumes too, but only after the name had been typed. */
export function doomedContents(models: readonly ModelInfo[], { dryRun, storage }: Listing): string[] {
  const undecided = models
    .filter(({ life, persistentStorage }) => !storage && life === "alive" && persistentStorage.length > 0)
    .map(({ name, persistentStorage }) => ({ message: `model "${name}": ${persistentStorage.join(", ")}` }));
  if (undecided.length > 0) throw storageUndecided(undecided);
  return models.flatMap((model) => (dryRun ? removalOrder : modelContents)(model, storage));
}

/** The controller's own model holds its instance, and goes last. */
export function controllerContents(name: string, models: readonly ModelInfo[], listing: Listing): string[] {
  const hostedFirst = models.toSorted((a, b) => Number(a.isController) - Number(b.isController));
  return [...doomedContents(hostedFirst, listing), ...(listing.dryRun ? [`controller ${name}`] : [])];
}

const unlistedVolumes = {
  destroy: "any volumes that it has made, with their data",
  release: "its mark on any volumes, which stay on the cloud as yours",
};

/** For a controller that cannot list what it holds. */
export function rememberedContents(files: ClientFiles, name: string, reason: string, { storage }: Listing): string[] {
  const volumes = storage ? [unlistedVolumes[storage]] : [];
  if (!files.controller(name))
    return ["whatever carries its mark (it is unregistered, or its bootstrap was cut short)", ...volumes];
  const models = new Set([...files.models(name).keys(), ...files.placesOf(name).map(({ model }) => model)]);
  return [
    ...[...models].map((model) => `model ${model} (as last seen)`),
    ...volumes,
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
  // A note may end in a hook's output.
  for (const line of notes) tell(indent(line).trimStart());
  if (abandoned.length === 0) return;
  const list = abandoned.join("\n");
  warn(`abandoned ${count(abandoned.length, "resource")}, never confirmed gone:\n${indent(list)}`);
  const folder = join(files.folder, "abandoned");
  const stamp = new Date().toISOString().replaceAll(/[-:]|\.\d+/g, "");
  const path = unusedPath(join(folder, `${subject.replaceAll(/[^\w.-]/g, "-")}-${stamp}`), ".txt");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeDurably(path, `${list}\n`);
  tell(`The list is saved in ${path}`);
}
