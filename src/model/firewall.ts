/** What a model's firewall should be: its groups, their rules, and the machines that each is on. */
import { describeRule, type Rule } from "../base/firewall.ts";
import type { OpenedPorts } from "../base/port-range.ts";
import { own } from "../base/records.ts";
import type { ApplicationRow, ModelRow } from "./entities.ts";
import { setting } from "./model-config.ts";
import type { ModelView } from "./world.ts";

export const baseline = "baseline";
const global = "global";
const applicationPrefix = "app-";
export const anyone: readonly string[] = ["0.0.0.0/0", "::/0"];

export function hasFirewall({ row, cloud }: ModelView): boolean {
  return cloud.facts.firewall !== undefined && setting(row, "firewall-mode") !== "none";
}

/** The purpose of the group that holds an application's exposed ports. */
export function purposeOf({ row }: ModelView, application: string): string {
  return setting(row, "firewall-mode") === "global" ? global : applicationPrefix + application;
}

function exposedIn(model: ModelView, purpose: string): ApplicationRow[] {
  const served =
    purpose === global ? model.applications.all() : [model.applications.get(purpose.slice(applicationPrefix.length))];
  return served.filter((each): each is ApplicationRow => !!each?.exposed && purposeOf(model, each.name) === purpose);
}

export function isWanted(model: ModelView, purpose: string): boolean {
  if (!hasFirewall(model)) return false;
  if (purpose !== baseline) return exposedIn(model, purpose).length > 0;
  // A project has few groups to spare, so a model takes none until it has a machine.
  return model.machines.size > 0 || (model.row.teardown === null && model.groups.get(baseline) !== undefined);
}

/** Those of the groups that are wanted, and of those that are still there. */
export function purposesOf(model: ModelView): string[] {
  if (!hasFirewall(model)) return model.groups.keys();
  const purposes = new Set(isWanted(model, baseline) ? [baseline] : []);
  for (const { name, exposed } of model.applications.all()) if (exposed) purposes.add(purposeOf(model, name));
  for (const purpose of model.groups.keys()) purposes.add(purpose);
  return [...purposes];
}

function purposesOn(model: ModelView, machine: string): string[] {
  const own = model.units.where("machine", machine).map((unit) => purposeOf(model, unit.application));
  const isDone = own.length === 0 && model.machines.get(machine)?.life === "dying";
  const isGlobal = setting(model.row, "firewall-mode") === "global" && !isDone;
  return [baseline, ...new Set(isGlobal ? [global] : own)].filter((purpose) => isWanted(model, purpose));
}

/** The ids of the groups that belong on a machine and are ready for it, with a name for each. */
export function groupsFor(model: ModelView, machine: string): Map<string, string> {
  const groups = new Map<string, string>();
  for (const purpose of purposesOn(model, machine)) {
    const id = model.groups.get(purpose)?.groupId;
    if (id) groups.set(id, purpose);
  }
  const defaultGroup = model.cloud.facts.firewall?.defaultGroup;
  if (defaultGroup && hasFirewall(model) && setting(model.row, "use-default-secgroup"))
    groups.set(defaultGroup, "default");
  return groups;
}

/** The networks that may reach a port. An endpoint's own setting overrides the one for all endpoints. */
export function sourcesOf({ exposed, exposure }: ApplicationRow, port: OpenedPorts): string[] {
  if (!exposed) return [];
  const endpoints = port.endpoints.length > 0 ? port.endpoints : Object.keys(exposure);
  return [...new Set(endpoints.flatMap((endpoint) => own(exposure, endpoint) ?? own(exposure, "") ?? []))];
}

function ingress(protocol: string, from: number, to: number, cidr: string): Rule {
  const everyPort = protocol === "icmp" || (from <= 1 && to === 65_535);
  return {
    direction: "ingress",
    family: cidr.includes(":") ? 6 : 4,
    protocol,
    ports: everyPort ? null : { from, to },
    remote: anyone.includes(cidr) ? "anywhere" : cidr,
  };
}

function everything(direction: Rule["direction"], remote: string): Rule[] {
  return ([4, 6] as const).map((family) => ({ direction, family, protocol: "any", ports: null, remote }));
}

/** A cloud gives these to every new group, so they are wanted in every group. */
export const egress: readonly Rule[] = everything("egress", "anywhere");

/** Most urgent first, for when a quota has room for only some. */
export function baselineRules(model: ModelRow, apiPort: number): Rule[] {
  const sshAllow = setting(model, "ssh-allow").split(",");
  return [
    ...egress,
    ...(model.isController ? anyone.map((cidr) => ingress("tcp", apiPort, apiPort, cidr)) : []),
    ...everything("ingress", "members"),
    ...sshAllow.map((cidr) => ingress("tcp", 22, 22, cidr)),
  ];
}

/** By their descriptions. */
export function wantedRules(model: ModelView, purpose: string, apiPort: number): Map<string, Rule> {
  const rules = purpose === baseline ? baselineRules(model.row, apiPort) : [...egress];
  for (const application of purpose === baseline ? [] : exposedIn(model, purpose)) {
    for (const port of model.units.where("application", application.name).flatMap((unit) => unit.ports))
      rules.push(...sourcesOf(application, port).map((cidr) => ingress(port.protocol, port.from, port.to, cidr)));
  }
  return new Map(rules.map((rule) => [describeRule(rule), rule]));
}
