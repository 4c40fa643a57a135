/** A model as the all-watcher's entities, and what has changed among them. */
import { applicationOf, machineTag, unitTag } from "../../base/names.ts";
import { same } from "../../base/records.ts";
import { parseConstraints } from "../../charm/constraints.ts";
import type { WholeModel } from "../../protocol/contents.ts";
import type { MachineStatus, StatusEntry, UnitStatus } from "../../protocol/status.ts";
import { address, charmRelation, time } from "./shapes.ts";

type Entity = Readonly<{ kind: string; fields: object }>;
export type Entities = ReadonlyMap<string, Entity>;
export type Delta = readonly [kind: string, change: "change" | "remove", fields: object];

function statusInfo({ current, message = "", since, version = "" }: StatusEntry): object {
  return { current, message, since: time(since), version };
}

function* machinesIn(machines: Readonly<Record<string, MachineStatus>> = {}): Iterable<[string, MachineStatus]> {
  for (const entry of Object.entries(machines)) {
    yield entry;
    yield* machinesIn(entry[1].containers);
  }
}

function machineFields(id: string, machine: MachineStatus): object {
  const { "dns-name": reached, "ip-addresses": own = [], "instance-id": instance, hardware = "" } = machine;
  const has = Object.fromEntries(hardware.split(" ").map((pair) => pair.split("=")));
  return {
    id,
    "instance-id": instance === "pending" ? "" : instance,
    "agent-status": statusInfo(machine["juju-status"]),
    "instance-status": statusInfo(machine["machine-status"]),
    life: machine["juju-status"].life ?? "alive",
    base: `${machine.base.name}@${machine.base.channel}`,
    "container-type": id.includes("/") ? "lxd" : "",
    hostname: machine.hostname ?? "",
    jobs: ["JobHostUnits"],
    addresses: [
      ...(reached && !own.includes(reached) ? [address(reached, "public")] : []),
      ...own
        .toSorted((a, b) => Number(b === reached) - Number(a === reached))
        .map((each) => address(each, "local-cloud")),
    ],
    ...(hardware && {
      "hardware-characteristics": {
        arch: has.arch,
        mem: Number.parseInt(has.mem, 10),
        "cpu-cores": Number(has.cores),
        "availability-zone": has["availability-zone"],
      },
    }),
    "has-vote": false,
    "wants-vote": false,
  };
}

function portRange(written: string): object {
  const [, from = "-1", to = from, protocol = "icmp"] = /^(\d+)(?:-(\d+))?\/(\w+)$/.exec(written) ?? [];
  return { "from-port": Number(from), "to-port": Number(to), protocol };
}

export function entityTag(entity: string, model: string): string {
  if (entity === "") return `model-${model}`;
  if (/^\d/.test(entity)) return machineTag(entity);
  return entity.includes("/") ? unitTag(entity) : `application-${entity}`;
}

/** Each comes after those that it names. */
export function entitiesOf({ model, status, applications, relations, tasks, annotations }: WholeModel): Entities {
  const entities = new Map<string, Entity>();
  const add = (kind: string, key: string | number, fields: object): void =>
    void entities.set(`${kind} ${key}`, { kind, fields: { "model-uuid": model.uuid, ...fields } });
  add("model", "", {
    name: status.model.name,
    type: "iaas",
    life: model.dying ? "dying" : "alive",
    owner: model.owner,
    "controller-uuid": model.controllerUuid,
    "is-controller": model.isController,
    cloud: status.model.cloud,
    "cloud-region": status.model.region,
    config: model.config,
    status: statusInfo(status.model["model-status"]),
    constraints: parseConstraints(model.constraints),
    sla: { level: "unsupported", owner: "" },
  });
  const machines = new Map(machinesIn(status.machines));
  for (const [id, machine] of machines) add("machine", id, machineFields(id, machine));
  for (const [name, application] of Object.entries(status.applications)) {
    const { charmUrl, subordinate, constraints = "", config } = applications[name] ?? {};
    add("application", name, {
      name,
      exposed: application.exposed,
      "charm-url": charmUrl,
      "owner-tag": "",
      life: application.life ?? "alive",
      "min-units": 0,
      constraints: parseConstraints(constraints),
      config,
      subordinate,
      status: statusInfo(application["application-status"]),
      "workload-version": application.version ?? "",
    });
  }
  const addUnits = (units: Readonly<Record<string, UnitStatus>> = {}, principal = "", host = ""): void => {
    for (const [name, unit] of Object.entries(units)) {
      const { machine = host, "public-address": reached = "", "open-ports": ports = [] } = unit;
      const { base, "ip-addresses": own = [] } = machines.get(machine) ?? {};
      add("unit", name, {
        name,
        application: applicationOf(name),
        base: `${base?.name}@${base?.channel}`,
        "charm-url": unit["upgrading-from"] ?? applications[applicationOf(name)]?.charmUrl,
        life: unit["workload-status"].life ?? "alive",
        "public-address": reached,
        "private-address": own.includes(reached) ? reached : (own[0] ?? ""),
        "machine-id": machine,
        ports: ports.flatMap((port) => {
          const [, number, protocol] = /^(\d+)\/(\w+)$/.exec(port) ?? [];
          return number ? { protocol, number: Number(number) } : [];
        }),
        "port-ranges": ports.map(portRange),
        principal,
        subordinate: principal !== "",
        "workload-status": statusInfo(unit["workload-status"]),
        "agent-status": statusInfo(unit["juju-status"]),
      });
      addUnits(unit.subordinates, name, machine);
    }
  };
  for (const { units } of Object.values(status.applications)) addUnits(units);
  for (const { id, key, ends } of relations) {
    const endpoints = ends.map((end) => ({
      "application-name": end.application,
      relation: charmRelation(end.endpoint),
    }));
    add("relation", id, { id, key, endpoints });
  }
  for (const task of tasks) {
    add("action", task.id, {
      id: String(task.id),
      receiver: task.unit ?? task.machine,
      name: task.action,
      parameters: task.params,
      status: task.status,
      message: task.message,
      results: task.results,
      enqueued: time(task.enqueued),
      started: time(task.started),
      completed: time(task.completed),
    });
  }
  for (const [entity, values] of Object.entries(annotations))
    add("annotation", entity, { tag: entityTag(entity, model.uuid), annotations: values });
  return entities;
}

/** Removals come first, and a unit's before its application's. */
export function deltasBetween(before: Entities, after: Entities): Delta[] {
  const removed = [...before].filter(([key]) => !after.has(key)).reverse();
  const changed = [...after].filter(([key, { fields }]) => !same(fields, before.get(key)?.fields));
  return [
    ...removed.map(([, { kind, fields }]): Delta => [kind, "remove", fields]),
    ...changed.map(([, { kind, fields }]): Delta => [kind, "change", fields]),
  ];
}
