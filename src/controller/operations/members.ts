import { formatDuration } from "../../base/duration.ts";
import { GrigriError } from "../../base/errors.ts";
import type { Finding, Topic } from "../../base/health.ts";
import { compareNames, count } from "../../base/names.ts";
import { formatConstraints, mergeConstraints, parseConstraints } from "../../charm/constraints.ts";
import type { MachineRow } from "../../model/entities.ts";
import { architectureOf, fateOfInstance } from "../../model/machines.ts";
import type { Model } from "../../model/world.ts";
import { explain } from "../../plan/explain.ts";
import type { MemberStatus } from "../../protocol/members.ts";
import { homeModel, installationOn, memberMachines } from "../cluster/keeper.ts";
import { lostAfterMs } from "../cluster/port.ts";
import type { Context } from "../context.ts";
import { settleConstraints } from "./machine-terms.ts";
import { isContainerPlacement, machineFrom } from "./new-machines.ts";
import type { Handlers } from "./operation.ts";
import { grow } from "./placement.ts";

const triesToReport = 4;

function membersOf({ world, engine, ports: { cluster } }: Context): MemberStatus[] {
  const model = homeModel(world);
  if (!cluster || !model) return [];
  const machines = memberMachines(world);
  const peers = cluster.peers();
  const known = peers.flatMap(({ id, name, addresses, release, silentMs }): MemberStatus | never[] => {
    const machine = machines.find((each) => each.id === name);
    const member = { name, addresses, release: { version: release.version, id: release.id } };
    if (id === cluster.self) return { ...member, role: "owner" };
    if (machines.length > 0 && machine?.life !== "alive") return machine ? { ...member, role: "leaving" } : [];
    if (silentMs < lostAfterMs) return { ...member, role: "standby" };
    return { ...member, role: "lost", reason: `it has not reached the database for ${formatDuration(silentMs)}` };
  });
  const coming = machines.filter(({ id }) => !peers.some(({ name }) => name === id));
  const joining = coming.map(({ id: name, life }): MemberStatus => {
    if (life !== "alive") return { name, role: "leaving", addresses: [] };
    const wait = explain(engine.view(model), { kind: "machine", name }).at(-1);
    const { words = "the controller is being installed", tries = 0 } = installationOn(world, name) ?? {};
    const stuck = wait?.trouble === "stuck" || tries >= triesToReport;
    return { name, role: "joining", addresses: [], reason: wait?.reason ?? words, stuck };
  });
  return [...known, ...joining].sort((a, b) => compareNames(a.name, b.name));
}

/** Throws unless the controller can do without these machines of its own. */
export function requireSurvivor(context: Context, model: Model, leaving: readonly string[], keep: boolean): void {
  const own = (model.row.isController ? memberMachines(context.world) : []).find(({ id }) => leaving.includes(id));
  if (!own) return;
  const survives = ({ name, role }: MemberStatus): boolean =>
    (role === "owner" || role === "standby") && !leaving.includes(name) && model.machines.get(name)?.life === "alive";
  if (!membersOf(context).some(survives)) {
    throw new GrigriError("conflict", `machine ${own.id} runs the controller`, {
      hint: 'it goes with "grigri destroy-controller", or once "grigri enable-ha" has added another',
    });
  }
  if (keep || fateOfInstance(model, own) === "release") {
    throw new GrigriError("conflict", `cannot keep the instance of machine ${own.id}: it holds the controller's keys`, {
      hint: "leave out --keep-instance, and have the controller model's provisioner-harvest-mode at destroyed",
    });
  }
}

export function memberTopics(context: Context): Topic[] {
  const { cluster } = context.ports;
  if (!cluster) return [];
  const members = membersOf(context);
  const isHosted = memberMachines(context.world).length > 0;
  const owner = members.find(({ role }) => role === "owner");
  const findings = members.flatMap(({ name, role, reason = "", stuck, release }): Finding[] => {
    const about = { kind: "controller", subject: `member ${name}` } as const;
    const next = isHosted
      ? `see daemon.log on its machine; to replace it, run "grigri remove-machine -m controller ${name}" and "grigri enable-ha"`
      : 'run "grigri start-controller"';
    if (role === "lost" || stuck) return [{ ...about, reason, next }];
    if (role !== "standby" || release?.id === owner?.release?.id) return [];
    return [{ ...about, reason: `it runs another release than the owner, ${release?.version}`, next }];
  });
  const standbys = count(members.filter(({ role }) => role === "standby").length, "standby");
  return [{ name: "members", well: `member ${owner?.name} owns ${cluster.database}, with ${standbys}`, findings }];
}

/** Members share one program, and so one architecture. Each is free to go to another zone. */
function termsLike(model: Model, first: MachineRow, given: string): string {
  const { zones: _, ...inherited } = parseConstraints(first.constraints);
  const wanted = parseConstraints(given);
  const arch = architectureOf(model, first);
  if ((wanted.arch ?? arch) !== arch)
    throw new GrigriError("unsupported", `every member must have the architecture ${arch}`, { hint: "leave out arch" });
  return formatConstraints(mergeConstraints(inherited, wanted, { arch }));
}

export const memberOperations: Handlers<"members" | "enable-ha"> = {
  members: membersOf,

  "enable-ha"(context, params) {
    if (!context.ports.cluster) {
      throw new GrigriError(
        "unsupported",
        "this controller keeps its state in SQLite, which only one process can use",
        {
          hint: 'run "grigri move-database postgres://USER@HOST/DATABASE" first',
        },
      );
    }
    return grow(context, { model: "controller" }, (change) => {
      const { model, changes } = change;
      const machines = memberMachines(context.world).filter(({ life }) => life === "alive");
      const [first] = machines;
      if (!first) return;
      const missing = params.count - machines.length;
      if (missing < 0) {
        throw new GrigriError("conflict", `the controller already has ${machines.length} members`, {
          hint: 'to remove one, run "grigri remove-machine -m controller ID"',
        });
      }
      if (params.to.length > missing)
        throw new GrigriError(
          "invalid",
          `--to names ${count(params.to.length, "place")} for ${count(missing, "new member")}`,
        );
      if (model.cloud.facts.machines === "given" || params.to.some(isContainerPlacement)) {
        throw new GrigriError("unsupported", "a member needs an instance that its cloud makes", {
          hint: "a container on a machine, or a host that was added over SSH, cannot be one",
        });
      }
      const constraints = termsLike(model, first, settleConstraints(change, params.constraints));
      for (let index = 0; index < missing; index++) {
        const { id } = machineFrom(
          change,
          { base: first.base, constraints, purpose: "member" },
          params.to[index] ?? "new",
        );
        changes.push(`Adding machine ${id} to the controller`);
      }
    });
  },
};
