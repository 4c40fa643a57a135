/** Juju's status table, and the same report as a document. */
import { applicationOf, compareNames } from "../../base/names.ts";
import { mapValues } from "../../base/records.ts";
import type { MachineStatus, RelationRow, StatusDocument, StatusReport, UnitStatus } from "../../protocol/status.ts";
import { colored, healthy, sorted } from "./cells.ts";
import { storageSection } from "./storage.ts";
import { type Cell, table } from "./table.ts";
import { oneLine, paint } from "./text.ts";
import { showSince, showTimestamp, type Zone } from "./time.ts";

export interface StatusStyle {
  readonly color: boolean;
  readonly relations: boolean;
  readonly storage?: boolean;
  readonly zone: Zone;
}

const longestVersion = 15;

export function statusTable({ status, relations }: StatusReport, { color, zone, ...style }: StatusStyle): string {
  const units = unitsIn(status);
  const sections = [
    modelSection(status, zone),
    applicationSection(status, units, color),
    unitSection(units, color),
    machineSection(status, color),
    style.relations ? relationSection(relations) : "",
    style.storage ? storageSection(status.storage ?? {}, color) : "",
    warningSection(status, color),
  ];
  return sections.filter((section) => section !== "").join("\n");
}

/** The document, with its times in the given zone. */
export function statusDocument<T extends object>(document: T, zone: Zone): T {
  const shown = new Map<string, string>();
  const convert = (value: unknown, key: string): unknown => {
    if (Array.isArray(value)) return value.map((each) => convert(each, ""));
    if (typeof value === "object" && value !== null) return mapValues(value as Record<string, unknown>, convert);
    if (typeof value !== "string") return value;
    if (key !== "since") return key === "timestamp" ? showTimestamp(value, zone) : value;
    // A large model has few different times.
    if (!shown.has(value)) shown.set(value, showSince(value, zone));
    return shown.get(value);
  };
  return convert(document, "") as T;
}

export function cloudAndRegion({ cloud, region }: { cloud: string; region?: string }): string {
  return region ? `${cloud}/${region}` : cloud;
}

function modelSection({ model, controller }: StatusDocument, zone: Zone): string {
  const { current, message } = model["model-status"];
  const notes = message || (current === "available" ? "" : current);
  const headings = ["Model", "Controller", "Cloud/Region", "Version", "SLA", "Timestamp", notes && "Notes"];
  const timestamp = showTimestamp(controller.timestamp, zone);
  return table(headings, [
    [model.name, model.controller, cloudAndRegion(model), model.version, model.sla, timestamp, notes],
  ]);
}

function warningSection({ model }: StatusDocument, color: boolean): string {
  const label = paint("WARNING", color ? "yellow" : undefined);
  return (model.warnings ?? []).map((warning) => `${label} ${oneLine(warning)}\n`).join("");
}

/** Every unit in the table's order: each principal, and then its subordinates. */
export function unitsIn({ applications }: StatusDocument): [string, UnitStatus][] {
  return sorted(applications)
    .flatMap(([, application]) => sorted(application.units ?? {}))
    .flatMap((entry) => (entry[1].subordinates ? [entry, ...sorted(entry[1].subordinates)] : [entry]));
}

/** How many units each application has, and how many of their agents are up. */
export function scalesIn(status: StatusDocument, units = unitsIn(status)): Map<string, { up: number; all: number }> {
  const scales = new Map<string, { up: number; all: number }>();
  for (const [name, unit] of units) {
    const { up = 0, all = 0 } = scales.get(applicationOf(name)) ?? {};
    scales.set(applicationOf(name), { up: up + Number(healthy.includes(unit["juju-status"].current)), all: all + 1 });
  }
  return scales;
}

function applicationSection(status: StatusDocument, units: [string, UnitStatus][], color: boolean): string {
  const scales = scalesIn(status, units);
  const rows = sorted(status.applications).map(([name, application]): Cell[] => {
    const { up = 0, all = 0 } = scales.get(name) ?? {};
    const version = [...oneLine(application.version ?? "")];
    return [
      name,
      version.length > longestVersion ? `${version.slice(0, longestVersion - 3).join("")}...` : version.join(""),
      colored(application["application-status"]),
      up === all ? up : { text: `${up}/${all}`, color: "yellow" },
      application["charm-name"],
      application["charm-channel"],
      application["charm-rev"],
      application.exposed ? "yes" : "no",
      application["application-status"].message,
    ];
  });
  const headings = ["App", "Version", "Status", "Scale", "Charm", "Channel", "Rev", "Exposed", "Message"];
  return rows.length === 0 ? "" : table(headings, rows, { color, right: ["Scale", "Rev"] });
}

function unitSection(units: readonly [string, UnitStatus][], color: boolean): string {
  const published = (unit: UnitStatus): string =>
    Object.entries(unit["published-ports"] ?? {})
      .map(([port, address]) => `${address}->${port}`)
      .join(" ");
  const anyPublished = units.some(([, unit]) => published(unit) !== "");
  const rows = units.map(([name, unit]): Cell[] => [
    { text: `${unit.machine ? "" : "  "}${name}${unit.leader ? "*" : ""}`, color: unit.leader ? "bold" : undefined },
    colored(unit["workload-status"]),
    colored(unit["juju-status"]),
    unit.machine,
    unit["public-address"],
    groupPorts(unit["open-ports"] ?? []),
    ...(anyPublished ? [{ text: published(unit), color: "blue" } as const] : []),
    unitMessage(unit),
  ]);
  const headings = ["Unit", "Workload", "Agent", "Machine", "Public address", "Ports"];
  return rows.length === 0
    ? ""
    : table([...headings, ...(anyPublished ? ["Published"] : []), "Message"], rows, { color });
}

/** `80,443/tcp 53/udp`. */
export function groupPorts(ports: readonly string[]): string {
  const byProtocol = new Map<string, string[]>();
  for (const port of ports) {
    const [range = "", protocol] = port.split("/");
    const suffix = protocol ? `/${protocol}` : "";
    byProtocol.set(suffix, [...(byProtocol.get(suffix) ?? []), range]);
  }
  return [...byProtocol].map(([suffix, ranges]) => ranges.join(",") + suffix).join(" ");
}

function unitMessage({ "workload-status": workload, "juju-status": agent }: UnitStatus): string {
  const running =
    agent.current === "executing" ? /^running (?:(\S+) hook|action (\S+))/.exec(agent.message ?? "") : null;
  const hook = running?.[1] ?? running?.[2];
  return hook ? `(${hook}) ${workload.message ?? ""}` : workload.message || agent.message || "";
}

/** Each machine, and then its containers. */
export function machinesIn({ machines }: StatusDocument): [string, MachineStatus][] {
  return sorted(machines).flatMap((entry) => [entry, ...sorted(entry[1].containers ?? {})]);
}

export function machineSection(status: StatusDocument, color: boolean): string {
  const rows = machinesIn(status).map(([id, machine]): Cell[] => [
    id,
    colored(machine["juju-status"]),
    machine["dns-name"],
    machine["display-name"] ?? machine["instance-id"],
    `${machine.base.name}@${machine.base.channel}`,
    /availability-zone=(\S+)/.exec(machine.hardware ?? "")?.[1],
    [machine["machine-status"].message || machine["juju-status"].message, lagOf(machine, status)]
      .filter(Boolean)
      .join("; "),
  ]);
  const headings = ["Machine", "State", "Address", "Inst id", "Base", "AZ", "Message"];
  return rows.length === 0 ? "" : table(headings, rows, { color });
}

/** The table names an agent's release only while it is not the controller's. */
function lagOf(machine: MachineStatus, { model }: StatusDocument): string | undefined {
  const version = machine["juju-status"]["grigri-version"];
  return version && version !== model["grigri-version"] ? `agent ${version}` : undefined;
}

function relationSection(relations: readonly RelationRow[]): string {
  const rows = relations
    .toSorted((a, b) => compareNames(a.provider, b.provider) || compareNames(a.requirer, b.requirer))
    .map((relation) => [relation.provider, relation.requirer, relation.interface, relation.type, relation.message]);
  return rows.length === 0 ? "" : table(["Integration provider", "Requirer", "Interface", "Type", "Message"], rows);
}
