/** The constraints of an application or a model. They bind only machines that are made later. */

import { settleConstraints } from "./machine-terms.ts";
import { edit, findApplication, findModel, type Handlers } from "./operation.ts";
import { requirePrincipal } from "./subordinates.ts";

export const constraintOperations: Handlers<"constraints" | "set-constraints"> = {
  constraints(context, { model: name, application }) {
    const model = findModel(context, name);
    return (application === undefined ? model.row : findApplication(model, application)).constraints;
  },

  "set-constraints": (context, params) =>
    edit(context, params, (change) => {
      const { model, changes } = change;
      const application = params.application === undefined ? undefined : findApplication(model, params.application);
      if (application) requirePrincipal(model, application.name, "set the constraints of");
      const constraints = settleConstraints(change, params.constraints);
      const { name, constraints: before } = application ?? model.row;
      if (constraints === before) return;
      if (application) model.applications.update(application, { constraints });
      else model.world.tables.models.update(model.row, { constraints });
      changes.push(`Set the constraints of ${application ? "" : "model "}"${name}" to ${constraints || "none"}`);
    }),
};
