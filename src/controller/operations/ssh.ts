/** The way to a machine, for `ssh` and `scp`. */
import { parseKeys } from "../../base/authorized-keys.ts";
import { GrigriError } from "../../base/errors.ts";
import { hostOf } from "../../base/names.ts";
import { hasNat } from "../../model/containers.ts";
import type { MachineRow } from "../../model/entities.ts";
import { addressOf, destinationOf, isOnCloud, publicAddressOf } from "../../model/machines.ts";
import { setting } from "../../model/model-config.ts";
import type { Model } from "../../model/world.ts";
import type { SshHost, SshRoute } from "../../protocol/ssh.ts";
import { findMachine, findModel, findUnit, type Handlers } from "./operation.ts";

type Hop = Readonly<{ model: Model; machine: MachineRow }>;

const isLocal = ({ model, machine }: Hop): boolean => model.cloud.type === "local" && isOnCloud(machine);

/** None for a local controller, whose host is the client's own. */
function controllerHop({ world }: Model): Hop | undefined {
  const model = world.models().find(({ row }) => row.isController);
  const machine = model?.machines.find(({ purpose }) => purpose === "controller");
  return model && machine && { model, machine };
}

/** From the client's end. */
function hopsTo(target: Hop, proxy: boolean): Hop[] {
  const { model, machine } = target;
  const host = hostOf(machine.id);
  if (host !== undefined && hasNat(model, host))
    return [...hopsTo({ model, machine: model.machines.need(host) }, proxy), target];
  const controller = proxy && machine.purpose !== "controller" ? controllerHop(model) : undefined;
  return controller ? [controller, target] : [target];
}

function describe({ model, machine }: Hop, via: SshHost | undefined): SshHost {
  const inside = [addressOf(model, machine), ...(model.attempts.get(machine.instance ?? "")?.addresses ?? [])];
  const outside = publicAddressOf(model, machine);
  return {
    machine: machine.id,
    ...(machine.facts?.ssh ?? { user: "ubuntu", hostKeys: [] }),
    addresses: [...new Set(via ? [...inside, outside] : [outside, ...inside])],
    destination: destinationOf(machine),
    model: model.row.name,
    admitted: parseKeys(setting(model.row, "authorized-keys")).map(({ data }) => data),
    via,
  };
}

export function routeTo(model: Model, target: string, proxy: boolean | undefined): SshRoute {
  const machine = findMachine(model, /^\d/.test(target) ? target : findUnit(model, target).machine);
  const hops = hopsTo({ model, machine }, proxy ?? setting(model.row, "proxy-ssh"));
  const pending = hops.find((hop) => !hop.machine.facts);
  if (pending) return { kind: "pending", machine: pending.machine.id };
  if (isLocal({ model, machine })) {
    const { mark } = model.attempts.need(machine.instance ?? "");
    return { kind: "local", machine: machine.id, settings: model.cloud.settings, mark };
  }
  const closed = hops.find(isLocal)?.machine.id;
  if (closed !== undefined) {
    throw new GrigriError("unsupported", `cannot reach ${machine.id}: its host is a local machine, with no sshd`, {
      hint: `use "grigri exec --machine ${machine.id}", or "lxc exec" from "grigri ssh ${closed}"`,
    });
  }
  const via = hops.slice(0, -1).reduce<SshHost | undefined>((before, hop) => describe(hop, before), undefined);
  return { kind: "ssh", host: describe({ model, machine }, via) };
}

export const sshOperations: Handlers<"ssh-route"> = {
  "ssh-route": (context, { model, target, proxy }) => routeTo(findModel(context, model), target, proxy),
};
