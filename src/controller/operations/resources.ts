import { GrigriError } from "../../base/errors.ts";
import { shellWord } from "../../base/text.ts";
import { findFileResource } from "../../charm/resources.ts";
import { charmOf } from "../../model/applications.ts";
import { type ResourceContent, resourceKey } from "../../model/resource-rows.ts";
import type { ModelView } from "../../model/world.ts";
import type { ResourceContents, SuppliedResources } from "../../protocol/resources.ts";
import {
  type CallContext,
  type Edit,
  edit,
  findApplication,
  findModel,
  findUnit,
  type Handlers,
  requireAlive,
} from "./operation.ts";

export const resourceOperations: Handlers<"resources" | "attach-resource"> = {
  resources(context, params) {
    const model = findModel(context, params.model);
    const unit = params.of.includes("/") ? findUnit(model, params.of) : undefined;
    const { name } = findApplication(model, unit?.application ?? params.of);
    const units = unit ? [unit] : model.units.where("application", name);
    return {
      application: name,
      declared: charmOf(model, name).definition.resources,
      given: contentsOf(model.resources.where("application", name)),
      units: Object.fromEntries(units.map(({ name }) => [name, contentsOf(model.unitResources.where("unit", name))])),
    };
  },

  "attach-resource"(context, params) {
    requireUploaded(context, params.resources);
    return edit(context, params, (change) => {
      const application = findApplication(change.model, params.application);
      requireAlive(`application "${application.name}"`, application.life === "dying");
      attachResources(change, application.name, params.resources);
    });
  },
};

export function contentsOf(rows: readonly Readonly<{ name: string; content: ResourceContent }>[]): ResourceContents {
  return Object.fromEntries(rows.map(({ name, content }) => [name, content]));
}

/** A warning for each that `resource-get` would not find. */
export function missingResources(model: ModelView, application: string): string[] {
  return charmOf(model, application)
    .definition.resources.filter(
      ({ name, type }) => type === "file" && !model.resources.get(resourceKey(application, name)),
    )
    .map(
      ({ name }) =>
        `resource "${name}" has no file yet; to give it one: grigri attach-resource ${application} ${shellWord(name)}=FILE`,
    );
}

export function requireUploaded({ ports }: CallContext, supplied: SuppliedResources): void {
  for (const [name, { sha256, size }] of Object.entries(supplied)) {
    if (ports.resources.sizeOf(sha256) === size) continue;
    throw new GrigriError("not-found", `resource "${name}" has not been uploaded`, { hint: "repeat the command" });
  }
}

/** Gives an application these resources, and leaves its others as they are. New content means `upgrade-charm`. */
export function attachResources({ model, at, changes }: Edit, application: string, supplied: SuppliedResources): void {
  for (const [name, { fingerprint = "", ...file }] of Object.entries(supplied)) {
    const { definition } = charmOf(model, application);
    // Juju's clients send an image's registry path as a small file, and so may a machine charm be given one.
    if (!definition.resources.some((each) => each.name === name)) findFileResource(definition, name);
    const old = model.resources.get(resourceKey(application, name))?.content;
    if (old?.sha256 === file.sha256 && old.revision === file.revision) continue;
    model.resources.put({ application, name, content: { ...file, fingerprint, since: at.wall } });
    const what = file.revision === null ? `an uploaded file of ${file.size} bytes` : `revision ${file.revision}`;
    changes.push(`Resource "${name}" of "${application}" is now ${what}`);
    const row = model.applications.need(application);
    if (old?.sha256 !== file.sha256) model.applications.update(row, { charmVersion: row.charmVersion + 1 });
  }
}
