import { GrigriError } from "../../base/errors.ts";
import { own, without } from "../../base/records.ts";
import { notFound } from "../../base/suggest.ts";
import { destroyApplication, setConfig } from "../../model/applications.ts";
import { mayHaveMade } from "../../model/models.ts";
import type { ConfigSetting } from "../../protocol/results.ts";
import { parseOptions } from "./deploy.ts";
import { edit, findApplication, findModel, type Handlers } from "./operation.ts";
import { unreadableSecret } from "./secrets.ts";
import { prepareRemoval } from "./units.ts";

export const applicationOperations: Handlers<"config" | "set-config" | "remove-application"> = {
  config(context, params) {
    const model = findModel(context, params.model);
    const application = findApplication(model, params.application);
    const { definition } = model.charms.need(application.charm);
    const settings = Object.entries(definition.options).map(([name, option]): [string, ConfigSetting] => {
      const value = own(application.config, name) ?? option.default;
      if (value === undefined) return [name, { ...option, source: "unset" }];
      return [name, { ...option, value, source: value === option.default ? "default" : "user" }];
    });
    return {
      application: application.name,
      charm: definition.name,
      trusted: application.trusted,
      settings: Object.fromEntries(settings),
    };
  },

  "set-config": (context, params) =>
    edit(context, params, ({ model, changes, warnings }) => {
      const application = findApplication(model, params.application);
      const { definition } = model.charms.need(application.charm);
      if ([...Object.keys(params.set), ...params.reset].includes("trust") && !own(definition.options, "trust")) {
        throw new GrigriError("unsupported", "config cannot change trust", {
          hint: `run "grigri trust ${application.name}", with --remove to take it back`,
        });
      }
      const unknown = params.reset.find((name) => !Object.hasOwn(definition.options, name));
      if (unknown !== undefined) throw notFound("option", unknown, Object.keys(definition.options));
      const config = { ...without(application.config, params.reset), ...parseOptions(definition, params.set) };
      const changed = setConfig(model, application, config);
      if (changed.length > 0) changes.push(`Changed ${changed.join(", ")} of "${application.name}"`);
      for (const name of changed.filter((each) => definition.options[each]?.type === "secret")) {
        const uri = own(config, name);
        const trouble = uri && unreadableSecret(model, application.name, String(uri));
        if (trouble) warnings.push(trouble);
      }
    }),

  "remove-application": (context, params) =>
    edit(context, params, (change) => {
      const { model, changes, removing } = change;
      const applications = [...new Set(params.applications)].map((name) => findApplication(model, name));
      for (const { name } of applications) changes.push(`${removing} application ${name}`);
      prepareRemoval(
        change,
        applications.flatMap(({ name }) => model.units.where("application", name)),
        params.destroyStorage,
      );
      for (const { name } of applications.filter(({ trusted }) => trusted))
        change.warnings.push(`"${name}" was trusted with the cloud's credential, and ${mayHaveMade}`);
      for (const application of applications) destroyApplication(model, application, params.force);
    }),
};
