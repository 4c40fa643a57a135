/** The status document. Whatever is not as it should be is described in its planner's words. */

import { applicationOf, hostOf } from "../../base/names.ts";
import { formatPortRange } from "../../base/port-range.ts";
import { type Strings, same } from "../../base/records.ts";
import { grigriVersion, jujuVersion } from "../../base/version.ts";
import { isImplicit } from "../../charm/relations.ts";
import { containersOn } from "../../model/containers.ts";
import type { ApplicationRow, MachineRow, Status, UnitRow } from "../../model/entities.ts";
import { subordinatesOf } from "../../model/family.ts";
import { anyone } from "../../model/firewall.ts";
import { architectureOf, destinationOf, interfacesOf, publicAddressOf } from "../../model/machines.ts";
import { isPeer, relationsOf, sideOf } from "../../model/relations.ts";
import { spaceOf } from "../../model/spaces.ts";
import type { ModelView } from "../../model/world.ts";
import { explain } from "../../plan/explain.ts";
import { plan } from "../../plan/planners.ts";
import { outage } from "../../plan/sighting.ts";
import { type Key, type View as PlannerView, rest } from "../../plan/step.ts";
import type * as Doc from "../../protocol/status.ts";
import { activityOf, machineAgentStatus } from "./activity.ts";
import { charmUrl } from "./charm-url.ts";
import { entry } from "./entry.ts";
import { refreshNotes } from "./refresh.ts";
import { type Selection, select } from "./selection.ts";
import { storageDocument } from "./storage.ts";
import { applicationStatus, modelStatus, workloadStatus } from "./workload.ts";

/** The loop knows which keys are at rest, which spares planning each of them again. */
type View = PlannerView & { isResting?(key: Key): boolean };

/** An agent that is back within this time, as after a restart of either side, is never shown as lost. */
const lostAfterMs = 10_000;

export function statusReport(
  view: View,
  controller: string,
  patterns: readonly string[],
  now: number,
  ofFirewall: readonly string[],
): Doc.StatusReport {
  const { model } = view;
  const { row, cloud } = model;
  const warnings = [...ofFirewall, ...refreshNotes(view)];
  const shown = select(model, patterns, {
    ofUnit: (unit) => [workloadStatus(model, unit).status, agentStatus(view, unit).status],
    ofMachine: (machine) => [machineState(view, machine)],
  });
  const applications = model.applications.all().filter(({ name }) => shown.applications.has(name));
  const machines = model.machines.all().filter(({ id }) => shown.machines.has(id) && hostOf(id) === undefined);
  const relations = model.relations
    .all()
    .filter(({ provider, requirer }) => shown.applications.has(provider) || shown.applications.has(requirer));
  const storage = model.storage.all().filter(({ unit }) => patterns.length === 0 || shown.units.has(unit ?? ""));
  return {
    status: {
      model: {
        name: row.name,
        type: "iaas",
        controller,
        cloud: cloud.name,
        region: cloud.settings.region ?? "localhost",
        version: jujuVersion,
        "grigri-version": grigriVersion,
        "model-status": entry(modelStatus(row)),
        sla: "unsupported",
        ...(warnings.length > 0 && { warnings }),
      },
      machines: Object.fromEntries(machines.map((machine) => [machine.id, machineEntry(view, machine, shown)])),
      applications: Object.fromEntries(applications.map((each) => [each.name, applicationEntry(view, each, shown)])),
      ...(storage.length > 0 && { storage: storageDocument(view, storage) }),
      controller: { timestamp: `${new Date(now).toISOString().slice(11, 19)}Z` },
    },
    relations: relations.map((relation) => ({
      id: relation.id,
      provider: `${relation.provider}:${relation.providerEndpoint}`,
      requirer: `${relation.requirer}:${relation.requirerEndpoint}`,
      interface: relation.interface,
      type: isPeer(relation) ? "peer" : relation.scope === "container" ? "subordinate" : "regular",
      message: relation.life === "dying" ? "being removed" : "",
    })),
  };
}

function baseEntry(base: string): Doc.BaseStatus {
  const [name = "", channel = ""] = base.split("@");
  return { name, channel };
}

export function isLost(view: View, machine: MachineRow): boolean {
  const awaySince = view.awaySince(machine.id);
  if (machine.instance === null || awaySince === null) return false;
  return view.now - awaySince >= lostAfterMs || outage(view, machine) !== undefined;
}

function machineState(view: View, machine: MachineRow): string {
  return isLost(view, machine) ? "down" : machineAgentStatus(machine);
}

function machineEntry(view: View, machine: MachineRow, shown: Selection): Doc.MachineStatus {
  const { id, facts, since, life, constraints } = machine;
  const attempt = view.model.attempts.first("machine", id);
  const cause = explain(view, { kind: "machine", name: id }).at(-1);
  const failing =
    machine.instance === null && life === "alive" && (machine.failure !== null || cause?.trouble !== undefined);
  const agent = machineState(view, machine);
  const down = outage(view, machine);
  const idle = life === "dying" ? "stopping" : attempt ? "allocating" : "pending";
  const instance = failing
    ? "provisioning error"
    : machine.instance === null
      ? idle
      : down === "gone"
        ? "unknown"
        : (down ?? "running");
  const zone = attempt?.zone ? ` availability-zone=${attempt.zone}` : "";
  const destination = destinationOf(machine);
  const interfaces = interfacesOf(view.model, machine);
  const containers = containersOn(view.model, id).filter((each) => shown.machines.has(each.id));
  // A lent machine is known to its cloud's users by the cloud's own id and name.
  const listedAs = destination
    ? `manual:${destination}`
    : (attempt?.displayName && attempt.instanceId) || attempt?.name;
  return {
    "juju-status": {
      ...entry({ status: agent, message: "", since }, life),
      ...(facts && { version: jujuVersion }),
      ...(facts?.agent && { "grigri-version": facts.agent.version }),
    },
    "machine-status": entry({ status: instance, message: cause?.reason ?? "Running", since }),
    "instance-id": (attempt?.listed ? listedAs : machine.instance) ?? "pending",
    ...(attempt?.displayName && !destination && { "display-name": attempt.displayName }),
    base: baseEntry(machine.base),
    ...(constraints && { constraints }),
    ...(facts && {
      hostname: facts.hostname,
      "dns-name": publicAddressOf(view.model, machine),
      "ip-addresses": interfaces.map(({ address }) => address),
      "network-interfaces": Object.fromEntries(
        interfaces.map(({ name, mac }) => {
          const addresses = interfaces.filter((each) => each.name === name).map(({ address }) => address);
          return [name, { "ip-addresses": addresses, "mac-address": mac, "is-up": true }];
        }),
      ),
      hardware: `arch=${architectureOf(view.model, machine)} cores=${facts.cores} mem=${facts.memory}M${zone}`,
    }),
    ...(containers.length > 0 && {
      containers: Object.fromEntries(containers.map((each) => [each.id, machineEntry(view, each, shown)])),
    }),
  };
}

function applicationEntry(view: View, application: ApplicationRow, shown: Selection): Doc.ApplicationStatus {
  const { model } = view;
  const { name, life, origin, workloadVersion } = application;
  const { definition } = model.charms.need(application.charm);
  const all = model.units.where("application", name);
  const units = all.filter((unit) => unit.principal === null && shown.units.has(unit.name));
  const relations = new Map<string, Doc.RelatedApplication[]>();
  // A unit can outlast its relation, and clients look for it only under these.
  const principals = new Set(all.flatMap(({ principal }) => (principal === null ? [] : applicationOf(principal))));
  for (const relation of relationsOf(model, name)) {
    const { endpoint, remoteApplication } = sideOf(relation, name);
    const related = { "related-application": remoteApplication, interface: relation.interface, scope: relation.scope };
    if (definition.subordinate && relation.scope === "container" && !isPeer(relation))
      principals.add(remoteApplication);
    relations.set(endpoint, [...(relations.get(endpoint) ?? []), related]);
  }
  return {
    charm: origin?.name ?? charmUrl(model, application),
    base: baseEntry(application.base),
    "charm-origin": origin ? "charmhub" : "local",
    "charm-name": origin?.name ?? definition.name,
    "charm-rev": application.charmRevision,
    ...(origin?.channel && { "charm-channel": origin.channel }),
    exposed: application.exposed,
    ...(application.exposed &&
      !same(application.exposure, { "": anyone }) && { "exposed-endpoints": exposedEndpoints(application) }),
    ...(life === "dying" && { life }),
    "application-status": entry(
      applicationStatus(
        model,
        application,
        all.map((unit) => workloadStatus(model, unit)),
      ),
    ),
    ...(relations.size > 0 && { relations: Object.fromEntries(relations) }),
    ...(principals.size > 0 && { "subordinate-to": [...principals].sort() }),
    ...(units.length > 0 && { units: unitEntries(view, units) }),
    ...(workloadVersion && { version: workloadVersion }),
    "endpoint-bindings": endpointBindings(model, application),
  };
}

export function exposedEndpoints({ exposure }: ApplicationRow): Doc.ExposedEndpoints {
  return Object.fromEntries(
    Object.entries(exposure).map(([endpoint, cidrs]) => [endpoint, { "expose-to-cidrs": cidrs }]),
  );
}

export function endpointBindings(model: ModelView, application: ApplicationRow): Strings {
  const { endpoints, extraBindings } = model.charms.need(application.charm).definition;
  const declared = endpoints.filter((endpoint) => !isImplicit(endpoint)).map(({ name }) => name);
  return Object.fromEntries(["", ...declared, ...extraBindings].map((name) => [name, spaceOf(application, name)]));
}

function unitEntries(view: View, units: readonly UnitRow[]): Record<string, Doc.UnitStatus> {
  // A plain object would get a hidden class for each new name.
  const entries: Record<string, Doc.UnitStatus> = Object.create(null);
  for (const unit of units) entries[unit.name] = unitEntry(view, unit);
  return entries;
}

function unitEntry(view: View, unit: UnitRow): Doc.UnitStatus {
  const application = view.model.applications.need(unit.application);
  const subordinates = subordinatesOf(view.model, unit);
  const isBehind = unit.told.charm !== "" && unit.told.charm !== application.charm;
  const machine = view.model.machines.need(unit.machine);
  const address = machine.facts ? publicAddressOf(view.model, machine) : "";
  const published = (application.exposed ? (machine.published ?? []) : []).filter(({ protocol, port }) =>
    unit.ports.some((range) => range.protocol === protocol && range.from <= port && port <= range.to),
  );
  const { status, message } = agentStatus(view, unit);
  const { since } = unit;
  const workload =
    status === "lost" && !unit.failure
      ? { status: "unknown", message: `agent lost, see "grigri why ${unit.name}"`, since }
      : workloadStatus(view.model, unit);
  // JSON leaves out what is undefined, and one shape without spreads is several times faster to build.
  return {
    "workload-status": entry(workload, unit.life),
    "juju-status": Object.assign(entry({ status, message, since }), { version: address ? jujuVersion : undefined }),
    leader: application.leader === unit.name || undefined,
    "upgrading-from": isBehind ? charmUrl(view.model, application, unit.told.charm) : undefined,
    machine: unit.principal === null ? unit.machine : undefined,
    "open-ports": unit.ports.length > 0 ? unit.ports.map(formatPortRange) : undefined,
    "public-address": address || undefined,
    "published-ports":
      published.length > 0
        ? Object.fromEntries(published.map((each) => [`${each.port}/${each.protocol}`, each.address]))
        : undefined,
    subordinates: subordinates.length > 0 ? unitEntries(view, subordinates) : undefined,
  };
}

/** A unit with a hook due is never idle, so a client that polls cannot take a gap between hooks for the end. */
function agentStatus(view: View, unit: UnitRow): Pick<Status, "status" | "message"> {
  const machine = view.model.machines.need(unit.machine);
  if (machine.instance === null) return { status: "allocating", message: "" };
  const activity = activityOf(view.model, unit);
  if (activity?.status !== "rebooting" && isLost(view, machine))
    return { status: "lost", message: "agent is not communicating with the server" };
  if (activity) return activity;
  const key: Key = { kind: "unit", name: unit.name };
  const step = unit.failure || view.isResting?.(key) ? rest : plan(view, key);
  return step.is === "rest" ? { status: "idle", message: "" } : { status: "executing", message: step.reason };
}
