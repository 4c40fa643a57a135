/** The status document, as flat lists. */
import { applicationOf } from "../../base/names.ts";
import { own } from "../../base/records.ts";
import type { ApplicationStatus, MachineStatus, StatusReport, UnitStatus } from "../../protocol/status.ts";

/** Worst first. */
export const tones = ["bad", "blocked", "busy", "idle", "good"] as const;
export type Tone = (typeof tones)[number];

const toneOfStatus: Readonly<Record<string, Tone>> = Object.fromEntries(
  Object.entries({
    bad: ["error", "lost", "down", "provisioning error", "failed"],
    blocked: ["blocked", "aborted", "cancelled"],
    busy: [
      "waiting",
      "maintenance",
      "pending",
      "allocating",
      "stopping",
      "removing",
      "destroying",
      "running",
      "aborting",
    ],
    good: ["active", "started", "completed"],
  }).flatMap(([tone, statuses]) => statuses.map((status) => [status, tone as Tone])),
);

export function toneOf(status: string): Tone {
  return own(toneOfStatus, status) ?? "idle";
}

export type Entity = Readonly<{ name: string; status: string; tone: Tone; message: string }>;
export type Unit = Entity & Readonly<{ application: string; machine: string; detail: UnitStatus }>;
export type Machine = Entity & Readonly<{ units: readonly Unit[]; detail: MachineStatus }>;
export type Application = Entity & Readonly<{ units: readonly Unit[]; detail: ApplicationStatus }>;
export type Relation = StatusReport["relations"][number] & Readonly<{ from: string; to: string }>;

export interface Estate {
  readonly model: StatusReport["status"]["model"];
  readonly applications: readonly Application[];
  readonly units: readonly Unit[];
  readonly machines: readonly Machine[];
  /** `from` is the application that requires, and `to` the one that provides. */
  readonly relations: readonly Relation[];
}

function entity(name: string, current: string, message = "", life?: string): Entity {
  const status = life === "dying" && toneOf(current) !== "bad" ? "removing" : current;
  return { name, status, tone: toneOf(status), message };
}

function unitsOf(units: ApplicationStatus["units"] = {}, host = ""): Unit[] {
  return Object.entries(units).flatMap(([name, detail]) => {
    const { current, message, life } = detail["workload-status"];
    const machine = detail.machine ?? host;
    const state = entity(name, detail["juju-status"].current === "lost" ? "lost" : current, message, life);
    return [{ ...state, application: applicationOf(name), machine, detail }, ...unitsOf(detail.subordinates, machine)];
  });
}

function machinesOf(machines: MachineStatus["containers"] = {}, hosted: ReadonlyMap<string, Unit[]>): Machine[] {
  return Object.entries(machines).flatMap(([name, detail]) => {
    const [agent, instance] = [detail["juju-status"], detail["machine-status"]];
    const status = instance.current === "provisioning error" ? instance.current : agent.current;
    const machine = { ...entity(name, status, instance.message, agent.life), units: hosted.get(name) ?? [], detail };
    return [machine, ...machinesOf(detail.containers, hosted)];
  });
}

export function groupBy<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export function estateOf({ status, relations }: StatusReport): Estate {
  const units = Object.values(status.applications).flatMap((application) => unitsOf(application.units));
  const byApplication = groupBy(units, (unit) => unit.application);
  const applications = Object.entries(status.applications).map(([name, detail]): Application => {
    const { current, message } = detail["application-status"];
    const members = byApplication.get(name) ?? [];
    // The leader's word is stale once no agent is there to change it.
    const isLost = members.length > 0 && members.every((unit) => unit.status === "lost");
    return { ...entity(name, isLost ? "lost" : current, message, detail.life), units: members, detail };
  });
  const nameIn = (end: string): string => end.slice(0, end.indexOf(":"));
  return {
    model: status.model,
    applications,
    units,
    machines: machinesOf(
      status.machines,
      groupBy(units, (unit) => unit.machine),
    ),
    relations: relations.map((row) => ({ ...row, from: nameIn(row.requirer), to: nameIn(row.provider) })),
  };
}

/** By a subject such as `unit web/0`. */
export function findEntity(estate: Estate, subject: string): Application | Unit | Machine | undefined {
  const [kind, name] = subject.split(" ");
  const known = kind === "application" || kind === "unit" || kind === "machine";
  return known ? estate[`${kind}s`].find((each) => each.name === name) : undefined;
}

export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** Which units go when an application shrinks: the newest, and the leader last. */
export function surplus(units: readonly Unit[], wanted: number): string[] {
  const leads = ({ detail }: Unit): number => Number(detail.leader === true);
  return living(units)
    .sort((a, b) => leads(b) - leads(a) || naturalOrder(a.name, b.name))
    .slice(wanted)
    .map(({ name }) => name);
}

export function living(units: readonly Unit[]): Unit[] {
  return units.filter(({ detail }) => detail["workload-status"].life !== "dying");
}
