/** The firewall's rules: those that each change must keep as it is decided, and the state that must be reached. */

import { describeRule, groupName } from "../../src/base/firewall.ts";
import { same } from "../../src/base/records.ts";
import { baseline, groupsFor, isWanted, purposesOf, wantedRules } from "../../src/model/firewall.ts";
import { isOnCloud } from "../../src/model/machines.ts";
import type { Change, Model, World } from "../../src/model/world.ts";
import type { SimFirewall } from "./firewall.ts";
import { apiPort, type Site } from "./site.ts";

/** Longer than a read can be out of date: the pause between two, and one that hangs. */
const staleMs = 60_000;

export class FirewallChecker {
  readonly #site: Site;
  readonly #firewall: SimFirewall;

  constructor(site: Site, firewall: SimFirewall) {
    this.#site = site;
    this.#firewall = firewall;
  }

  follow(world: World, change: Change): void {
    const model = world.model(change.model ?? "");
    if (!model || change.before || !change.after) return;
    if (change.table === "firewallChanges") this.#checkChange(model, change.after.change);
    for (const thing of change.table === "repairs" ? change.after.missing : [])
      this.#require(this.#firewall.taken.has(thing), `others were blamed for the loss of ${thing}`);
  }

  /** What differs from what is wanted. */
  drift(world: World): string[] {
    const { groups, ports } = this.#firewall;
    const claimed = new Set<string>();
    const drift: string[] = [];
    for (const model of world.models()) {
      for (const purpose of purposesOf(model)) {
        const group = groups.get(model.groups.get(purpose)?.groupId ?? "");
        const rules = group?.rules ?? [];
        const wanted = isWanted(model, purpose) ? [...wantedRules(model, purpose, apiPort).keys()] : [];
        const open = rules.filter((rule) => rule.ours && rule.direction === "ingress").map(describeRule);
        drift.push(
          ...wanted.filter((rule) => !rules.map(describeRule).includes(rule)).map((rule) => `${purpose} lacks ${rule}`),
        );
        drift.push(...open.filter((rule) => !wanted.includes(rule)).map((rule) => `${purpose} still has ${rule}`));
        if (group && (wanted.length > 0 || rules.some((rule) => this.#firewall.isStrangers(rule))))
          claimed.add(group.id);
      }
      for (const { id, instance } of model.machines.all().filter(isOnCloud)) {
        const present = [...(ports.get(instance ?? "")?.groups.keys() ?? [])];
        const wanted = [...groupsFor(model, id).keys()];
        const kept = (group: string): boolean =>
          groups.get(group)?.rules.some((rule) => this.#firewall.isStrangers(rule)) === true;
        const found = present.filter((group) => wanted.includes(group) || !kept(group));
        if (!same(found.sort(), wanted.sort())) drift.push(`machine ${id} has groups ${found}, not ${wanted}`);
      }
    }
    for (const { id, name, mark } of groups.values())
      if (mark?.controller === this.#site.uuid && !claimed.has(id)) drift.push(`${name} is not wanted`);
    return drift;
  }

  #require(holds: boolean, rule: string): void {
    if (!holds) this.#site.scheduler.violate(rule);
  }

  #checkChange(model: Model, change: string): void {
    const [, verb, name, rule = ""] = /^(remove from|delete) ([^:]+)(?:: (.*))?$/.exec(change) ?? [];
    const row = model.groups.find(({ mark }) => groupName(mark) === name);
    const group = this.#firewall.groups.get(row?.groupId ?? "");
    if (!row || !group) return;
    const wanted = isWanted(model, row.name) ? [...wantedRules(model, row.name, apiPort).keys()] : [];
    if (verb === "delete") {
      const { now } = this.#site.scheduler;
      const ports = [...this.#firewall.ports.values()].filter(({ mark }) => model.attempts.get(mark.name));
      const user = ports.find(({ groups }) => (groups.get(group.id) ?? now) < now - staleMs);
      this.#require(wanted.length === 0 && !user, `${name} was to be deleted while it was in use`);
      return;
    }
    this.#require(!wanted.includes(rule), `${rule} was removed while it was wanted`);
    this.#require(row.name !== baseline || rule.includes("tcp 22 "), `${rule} was removed from the baseline`);
    const unmet = wanted.find((each) => !group.everHad.has(each));
    this.#require(!unmet, `${rule} was removed before ${unmet} was added`);
  }
}
