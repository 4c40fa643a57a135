import { GrigriError } from "../../base/errors.ts";
import { hostOf } from "../../base/names.ts";
import { containersOn } from "../../model/containers.ts";
import type { MachineRow } from "../../model/entities.ts";
import { hasFirewall } from "../../model/firewall.ts";
import { destinationOf, fateOfInstance, isOnCloud, leftOnHost } from "../../model/machines.ts";
import { destroyMachine, forgetHost, goesWith, replaceMachine } from "../../model/units.ts";
import type { Model } from "../../model/world.ts";
import { outage } from "../../plan/sighting.ts";
import { instanceKey } from "../../plan/step.ts";
import { naming } from "./added.ts";
import { settleBase, settleConstraints } from "./machine-terms.ts";
import { requireSurvivor } from "./members.ts";
import { isContainerPlacement, machineFrom } from "./new-machines.ts";
import { edit, findMachine, type Handlers, requireAlive } from "./operation.ts";
import { grow } from "./placement.ts";

function findHostedMachine(model: Model, id: string): MachineRow {
  const machine = findMachine(model, id);
  if (machine.purpose !== "controller") return machine;
  throw new GrigriError("conflict", `machine ${id} runs the controller`, {
    hint: `if it is a lost member, run "grigri remove-machine -m controller ${id}", and then "grigri enable-ha"`,
  });
}

function requireEmpty(id: string, what: "containers" | "units", names: readonly string[]): void {
  if (names.length === 0) return;
  throw new GrigriError("conflict", `machine ${id} has ${what}: ${names.join(", ")}`, {
    hint: `remove them first, or add --force to remove them with it, without ${what === "units" ? "their" : "their units'"} hooks`,
  });
}

/** The warnings for keeping this machine, if it is a container: that lasts only as long as its host. */
function keepContainer(model: Model, id: string, named: readonly string[]): string[] {
  const host = model.machines.get(hostOf(id) ?? "");
  if (!host || destinationOf(host) || named.includes(host.id)) return [];
  if (host.life === "alive") return [`machine ${host.id} stays; removing or replacing it deletes ${id} too`];
  if (fateOfInstance(model, host) === "release") return [];
  throw new GrigriError("conflict", `cannot keep ${id}: its host, machine ${host.id}, is being removed`, {
    hint: `keep both, with "grigri remove-machine ${host.id} --keep-instance"`,
  });
}

export const machineOperations: Handlers<"add-machine" | "remove-machine" | "retry-provisioning" | "replace-machine"> =
  {
    "add-machine": naming("machines", (context, params) =>
      grow(context, params, (change) => {
        const { placement = "new" } = params;
        const inContainer = isContainerPlacement(placement);
        const constraints = settleConstraints(change, params.constraints, inContainer);
        const requested = params.base ?? change.model.machines.get(placement.replace(/^lx[cd]:/, ""))?.base;
        const base = settleBase(change, undefined, requested, false, { constraints, inContainer });
        for (let made = 0; made < params.count; made++) {
          const { id } = machineFrom(change, { base, constraints, purpose: "user" }, placement);
          const without = params.disks > 0 ? ", without the disks that were asked for" : "";
          change.changes.push(`Created ${inContainer ? "container" : "machine"} ${id}${without}`);
        }
        if (params.disks > 0) change.warnings.push('"disks" has no effect: give storage to the units that need it');
      }),
    ),

    "remove-machine": (context, params) =>
      edit(context, params, ({ model, changes, warnings, removing }) => {
        requireSurvivor(context, model, params.machines, params.keepInstance);
        // Containers come first, so that a host can be named with them.
        for (const id of [...new Set(params.machines)].sort((a, b) => Number(!hostOf(a)) - Number(!hostOf(b)))) {
          const machine = findMachine(model, id);
          const containers = containersOn(model, id).filter(({ life }) => life === "alive");
          const units = [machine, ...containers].flatMap((each) => model.units.where("machine", each.id));
          if (!params.force) {
            requireEmpty(
              id,
              "containers",
              containers.map((each) => each.id),
            );
            requireEmpty(
              id,
              "units",
              units.flatMap((unit) => (unit.life === "alive" ? unit.name : [])),
            );
          }
          const destination = destinationOf(machine);
          if (params.keepInstance) warnings.push(...keepContainer(model, id, params.machines));
          if (destination && params.keepInstance && containersOn(model, id).length === 0)
            warnings.push(`--keep-instance has no effect on ${destination}: an added host is always kept`);
          changes.push(
            ...[machine, ...containers].map((each) => `${removing} machine ${each.id}`),
            ...units.map((unit) => `${removing} unit ${unit.name}`),
          );
          destroyMachine(model, machine, { force: params.force, keepInstance: params.keepInstance });
          const host = model.machines.get(hostOf(id) ?? "");
          if (host && !params.machines.includes(host.id) && goesWith(model, host, new Set()))
            changes.push(`${removing} machine ${host.id}`);
          const hasRefused = context.engine.view(model).calls({ kind: "machine", name: id }).failed !== undefined;
          if (
            destination &&
            params.force &&
            machine.instance &&
            (hasRefused || context.engine.view(model).awaySince(id) !== null)
          ) {
            forgetHost(model, machine);
            warnings.push(leftOnHost(destination));
          }
          if (
            hasFirewall(model) &&
            isOnCloud(machine) &&
            fateOfInstance(model, model.machines.need(id)) === "release"
          ) {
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
          if (destinationOf(machine) && machine.life === "alive") {
            if (params.all) continue;
            throw new GrigriError("unsupported", `machine ${id} was added by hand, so no cloud can provision it`, {
              hint: `"grigri why ${id}" says what can be done`,
            });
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
        if (destinationOf(machine)) {
          throw new GrigriError(
            "unsupported",
            `machine ${id} is a host that was added by hand, so no cloud can replace it`,
            {
              hint: 'add another with "grigri add-machine ssh:USER@HOST", and add units to that',
            },
          );
        }
        const containers = containersOn(model, id);
        const working = [machine, ...containers].find((each) => context.engine.view(model).awaySince(each.id) === null);
        if (working && !params.force) {
          const what = working.id === id ? "it" : "its host";
          throw new GrigriError(
            "conflict",
            `machine ${working.id} is working, and replacing ${what} would delete its data`,
            {
              hint: "add --force if that is what you want",
            },
          );
        }
        replaceMachine(model, machine, "a user asked for it to be replaced");
        changes.push(`Replacing machine ${id}${instance ? `, and removing instance ${instance}` : ""}`);
        for (const each of [machine, ...containers])
          for (const unit of model.units.where("machine", each.id))
            changes.push(`Unit ${unit.name} will be installed afresh`);
      }),
  };
