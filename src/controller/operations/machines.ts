import { GrigriError } from "../../base/errors.ts";
import type { MachineRow } from "../../model/entities.ts";
import { hasFirewall } from "../../model/firewall.ts";
import { addMachine, fateOfInstance } from "../../model/machines.ts";
import { destroyMachine, replaceMachine } from "../../model/units.ts";
import type { Model } from "../../model/world.ts";
import { outage } from "../../plan/sighting.ts";
import { instanceKey } from "../../plan/step.ts";
import { edit, findMachine, type Handlers, requireAlive } from "./operation.ts";
import { grow, settleBase, settleConstraints } from "./placement.ts";

function findHostedMachine(model: Model, id: string): MachineRow {
  const machine = findMachine(model, id);
  if (machine.purpose !== "controller") return machine;
  throw new GrigriError("conflict", `machine ${id} runs the controller`, {
    hint: 'it goes with "grigri destroy-controller"',
  });
}

export const machineOperations: Handlers<"add-machine" | "remove-machine" | "retry-provisioning" | "replace-machine"> =
  {
    "add-machine": (context, params) =>
      grow(context, params, (change) => {
        const { model, at, changes } = change;
        const base = settleBase(change, undefined, params.base, false);
        const constraints = settleConstraints(change, params.constraints);
        for (let made = 0; made < params.count; made++) {
          changes.push(`Created machine ${addMachine(model, { base, constraints, purpose: "user" }, at).id}`);
        }
      }),

    "remove-machine": (context, params) =>
      edit(context, params, ({ model, changes, warnings, removing }) => {
        for (const id of new Set(params.machines)) {
          const machine = findHostedMachine(model, id);
          const units = model.units.where("machine", id);
          const staying = units.filter((unit) => unit.life === "alive").map((unit) => unit.name);
          if (staying.length > 0 && !params.force) {
            throw new GrigriError("conflict", `machine ${id} has units: ${staying.join(", ")}`, {
              hint: "remove them first, or add --force to remove them with it, without their hooks",
            });
          }
          changes.push(`${removing} machine ${id}`, ...units.map((unit) => `${removing} unit ${unit.name}`));
          destroyMachine(model, machine, { force: params.force, keepInstance: params.keepInstance });
          if (hasFirewall(model) && fateOfInstance(model, model.machines.need(id)) === "release") {
            warnings.push(
              `the instance of machine ${id} keeps the model's baseline security group, and so SSH and its access to the other machines; ` +
                "the model cannot be destroyed until you take that group off it",
            );
          }
        }
      }),

    "retry-provisioning": (context, params) =>
      edit(context, params, ({ model, changes }) => {
        const named = [...new Set(params.machines)].map((id) => findMachine(model, id));
        const unprovisioned = (machine: MachineRow): boolean => machine.instance === null || machine.life === "dying";
        for (const machine of params.all ? model.machines.all().filter(unprovisioned) : named) {
          const { id, failure } = machine;
          if (!unprovisioned(machine) && context.engine.view(model).awaySince(id) === null) {
            throw new GrigriError("conflict", `machine ${id} is already running`);
          }
          const down = unprovisioned(machine) ? undefined : outage(context.engine.view(model), machine);
          if (down && down !== "down") {
            throw new GrigriError("conflict", `machine ${id} was provisioned, and its instance is now ${down}`, {
              hint: `"grigri why ${id}" says what can be done`,
            });
          }
          if (failure?.retryMs === null)
            replaceMachine(model, machine, "it was kept to look at, and a user asked for another try");
          else if (failure) model.machines.update(machine, { failure: null });
          for (const attempt of model.attempts.where("origin", id)) context.engine.retry(model, instanceKey(attempt));
          changes.push(`Retrying machine ${id}`);
        }
      }),

    "replace-machine": (context, params) =>
      edit(context, params, ({ model, changes }) => {
        const machine = findHostedMachine(model, params.machine);
        const { id, instance } = machine;
        requireAlive(`machine ${id}`, machine.life === "dying");
        if (context.engine.view(model).awaySince(id) === null && !params.force) {
          throw new GrigriError("conflict", `machine ${id} is working, and replacing it would delete its data`, {
            hint: "add --force if that is what you want",
          });
        }
        replaceMachine(model, machine, "a user asked for it to be replaced");
        changes.push(`Replacing machine ${id}${instance ? `, and removing instance ${instance}` : ""}`);
        for (const unit of model.units.where("machine", id)) changes.push(`Unit ${unit.name} will be installed afresh`);
      }),
  };
