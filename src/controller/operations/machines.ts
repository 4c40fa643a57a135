import { GrigriError } from "../../base/errors.ts";
import { addMachine } from "../../model/machines.ts";
import { destroyMachine } from "../../model/units.ts";
import { edit, findMachine, type Handlers, requireLiveModel } from "./operation.ts";
import { settleBase, settleConstraints } from "./placement.ts";

export const machineOperations: Handlers<"add-machine" | "remove-machine"> = {
  "add-machine": (context, params) =>
    edit(context, params, (change) => {
      const { model, at, changes } = change;
      requireLiveModel(model);
      const base = settleBase(change, undefined, params.base, false);
      const constraints = settleConstraints(change, params.constraints);
      for (let made = 0; made < params.count; made++) {
        changes.push(`created machine ${addMachine(model, { base, constraints, purpose: "user" }, at).id}`);
      }
    }),

  "remove-machine": (context, params) =>
    edit(context, params, ({ model, changes }) => {
      for (const id of new Set(params.machines)) {
        const machine = findMachine(model, id);
        if (machine.purpose === "controller") {
          throw new GrigriError("conflict", `machine ${id} runs the controller`, {
            hint: 'it goes with "grigri destroy-controller"',
          });
        }
        const units = model.units.where("machine", id);
        const staying = units.filter((unit) => unit.life === "alive").map((unit) => unit.name);
        if (staying.length > 0 && !params.force) {
          throw new GrigriError("conflict", `machine ${id} has units: ${staying.join(", ")}`, {
            hint: "remove them first, or add --force to remove them with it, without their hooks",
          });
        }
        changes.push(`will remove machine ${id}`, ...units.map((unit) => `will remove unit ${unit.name}`));
        destroyMachine(model, machine, { force: params.force, keepInstance: false });
      }
    }),
};
