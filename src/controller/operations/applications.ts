import { own, without } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { destroyApplication, setConfig } from "../../model/applications.ts";
import type { ConfigSetting } from "../../protocol/results.ts";
import { parseOptions } from "./deploy.ts";
import { type Edit, edit, findApplication, findModel, type Handlers } from "./operation.ts";
import { announceRemoval } from "./units.ts";

export function setExposed({ model, changes }: Edit, name: string, exposed: boolean): void {
  const application = findApplication(model, name);
  if (application.exposed === exposed) return;
  model.applications.update(application, { exposed });
  changes.push(`${exposed ? "Exposed" : "Unexposed"} "${name}"`);
}

export const applicationOperations: Handlers<"config" | "set-config" | "expose" | "unexpose" | "remove-application"> = {
  config(context, params) {
    const model = findModel(context, params.model);
    const application = findApplication(model, params.application);
    const { definition } = model.charms.need(application.charm);
    const settings = Object.entries(definition.options).map(([name, option]): [string, ConfigSetting] => {
      const value = own(application.config, name) ?? option.default;
      if (value === undefined) return [name, { ...option, source: "unset" }];
      return [name, { ...option, value, source: value === option.default ? "default" : "user" }];
    });
    return { application: application.name, charm: definition.name, settings: Object.fromEntries(settings) };
  },

  "set-config": (context, params) =>
    edit(context, params, ({ model, changes }) => {
      const application = findApplication(model, params.application);
      const { definition } = model.charms.need(application.charm);
      const unknown = params.reset.find((name) => !Object.hasOwn(definition.options, name));
      if (unknown !== undefined) throw notFound("option", unknown, Object.keys(definition.options));
      const config = { ...without(application.config, params.reset), ...parseOptions(definition, params.set) };
      const changed = setConfig(model, application, config);
      if (changed.length > 0) changes.push(`Changed ${changed.join(", ")} of "${application.name}"`);
    }),

  expose: (context, params) => edit(context, params, (change) => setExposed(change, params.application, true)),

  unexpose: (context, params) => edit(context, params, (change) => setExposed(change, params.application, false)),

  "remove-application": (context, params) =>
    edit(context, params, (change) => {
      const { model, changes, removing } = change;
      const applications = [...new Set(params.applications)].map((name) => findApplication(model, name));
      for (const { name } of applications) changes.push(`${removing} application ${name}`);
      announceRemoval(
        change,
        applications.flatMap(({ name }) => model.units.where("application", name)),
      );
      for (const application of applications) destroyApplication(model, application, params.force);
    }),
};
