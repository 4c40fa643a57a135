/** The simulated cloud's security groups, and what other people do to them. */
import { GrigriError } from "../../src/base/errors.ts";
import {
  describeRule,
  type FoundRule,
  type Group,
  type GroupMark,
  groupName,
  type Rule,
} from "../../src/base/firewall.ts";
import type { Mark } from "../../src/base/instances.ts";
import { same } from "../../src/base/records.ts";
import type { Firewall, GroupRef } from "../../src/clouds/firewall.ts";
import { egress } from "../../src/model/firewall.ts";
import type { CloudCall } from "./io.ts";
import type { Scheduler } from "./scheduler.ts";

export interface SimGroup {
  readonly id: string;
  readonly name: string;
  readonly mark: GroupMark | null;
  rules: FoundRule[];
  /** Every rule that it has had at any time. */
  readonly everHad: Set<string>;
}

export interface SimPort {
  readonly id: string;
  readonly mark: Mark;
  /** When each group was put on it. */
  readonly groups: Map<string, number>;
  /** Someone has turned its port security off. */
  unfiltered?: boolean;
}

export class SimFirewall {
  readonly groups = new Map<string, SimGroup>();
  /** By the name of their instance. */
  readonly ports = new Map<string, SimPort>();
  listsPorts = true;
  /** The rules, and the names of the groups, that someone else has taken away. */
  readonly taken = new Set<string>();
  /** Nothing more fits. */
  overQuota = false;
  writes = 0;
  reads = 0;
  surveys = 0;

  readonly #scheduler: Scheduler;
  #made = 0;

  constructor(scheduler: Scheduler) {
    this.#scheduler = scheduler;
  }

  addGroup(name: string, mark: GroupMark | null): SimGroup {
    const group = { id: `group-${++this.#made}`, name, mark, rules: [], everHad: new Set<string>() };
    this.groups.set(group.id, group);
    for (const rule of egress) this.addRule(group, rule, false);
    return group;
  }

  addRule(group: SimGroup, rule: Rule, ours: boolean): string {
    const id = `rule-${++this.#made}`;
    group.rules = [...group.rules, { ...rule, id, ours }];
    group.everHad.add(describeRule(rule));
    return id;
  }

  addPort(mark: Mark, groups: readonly string[]): void {
    if (groups.some((id) => !this.groups.has(id))) throw new GrigriError("cloud-refused", "no such security group");
    const since = groups.map((id) => [id, this.#scheduler.now] as const);
    this.ports.set(mark.name, { id: `port-${++this.#made}`, mark, groups: new Map(since) });
  }

  /** As someone else. */
  wipe(matches: (rule: FoundRule, group: SimGroup) => boolean): void {
    for (const group of this.groups.values()) {
      const doomed = group.rules.filter((rule) => matches(rule, group));
      for (const rule of doomed) this.taken.add(describeRule(rule));
      group.rules = group.rules.filter((rule) => !doomed.includes(rule));
    }
  }

  /** As someone else. */
  takeOff(group: SimGroup, ports: Iterable<SimPort>): void {
    this.taken.add(group.name);
    for (const port of ports) port.groups.delete(group.id);
  }

  /** As someone else. */
  destroy(group: SimGroup): void {
    this.takeOff(group, this.ports.values());
    this.wipe((_, each) => each === group);
    this.groups.delete(group.id);
  }

  isStrangers(rule: FoundRule): boolean {
    return !rule.ours && !egress.some((each) => describeRule(each) === describeRule(rule));
  }

  from(call: CloudCall): Firewall {
    const change = <T>(name: string, effect: () => T): Promise<T & { requestId: string }> =>
      call(name, () => {
        const state = (): string =>
          [...this.groups.values()].map(({ rules }) => rules.length) +
          [...this.ports.values()].map(({ groups }) => [...groups.keys()]).join(";");
        const [before, result] = [state(), effect()];
        this.writes++;
        return { ...result, requestId: state() === before ? "" : `req-${++this.#made}` };
      });
    const read = <T>(name: string, effect: () => T): Promise<T> => {
      this.reads++;
      return call(`list ${name}`, effect);
    };
    const copy = ({ id, name, mark, rules }: SimGroup): Group => ({ id, name, mark, rules });
    return {
      groups: (controller) =>
        read("groups", () => {
          this.surveys++;
          return [...this.groups.values()].filter(({ mark }) => mark?.controller === controller).map(copy);
        }),
      group: (id) => read("a group", () => [...this.groups.values()].filter((each) => each.id === id).map(copy)[0]),
      ports: (controller) =>
        read("ports", () => {
          if (!this.listsPorts) throw new GrigriError("cloud-failed", "a page of ports is missing");
          return [...this.ports.values()]
            .filter(({ mark }) => mark.controller === controller)
            .map((port) => ({ ...port, groups: port.unfiltered ? null : [...port.groups.keys()] }));
        }),
      createGroup: (mark) =>
        change(`create ${groupName(mark)}`, () => {
          this.#checkQuota();
          return { id: this.addGroup(groupName(mark), mark).id };
        }),
      removeGroup: (ref) => change(`remove ${groupName(ref.mark)}`, () => this.#removeGroup(ref)),
      addRule: (ref, rule) =>
        change(`add ${describeRule(rule)}`, () => {
          const group = this.#owned(ref);
          if (!group) throw new GrigriError("cloud-refused", "no such security group");
          if (group.rules.some((each) => describeRule(each) === describeRule(rule))) return;
          this.#checkQuota();
          this.addRule(group, rule, true);
        }),
      removeRule: (ref, id) => change(`remove ${id}`, () => this.#removeRule(ref, id)),
      changePort: ({ id, mark }, { add, remove }) =>
        change(`change ${id}`, () => {
          const port = [...this.ports.values()].find((each) => each.id === id);
          if (!port || add.some((group) => !this.groups.has(group)))
            throw new GrigriError("cloud-refused", "not found");
          if (!same(port.mark, mark)) throw new GrigriError("not-ours", `${id} is not ours`);
          for (const group of add) if (!port.groups.has(group)) port.groups.set(group, this.#scheduler.now);
          for (const group of remove) port.groups.delete(group);
        }),
    };
  }

  #checkQuota(): void {
    if (this.overQuota) throw new GrigriError("cloud-refused", "quota exceeded");
  }

  #owned({ id, mark }: GroupRef): SimGroup | undefined {
    const group = this.groups.get(id);
    if (group && !same(group.mark, mark)) throw new GrigriError("not-ours", `${group.name} is not ours`);
    return group;
  }

  #removeRule(ref: GroupRef, id: string): void {
    const group = this.#owned(ref);
    const parent = [...this.groups.values()].find(({ rules }) => rules.some((rule) => rule.id === id));
    if (!parent) return;
    if (parent !== group || !parent.rules.some((rule) => rule.id === id && rule.ours))
      throw new GrigriError("not-ours", `${id} is not ours`);
    parent.rules = parent.rules.filter((rule) => rule.id !== id);
  }

  #removeGroup(ref: GroupRef): void {
    const group = this.#owned(ref);
    if (!group) return;
    const referring = [...this.groups.values()].flatMap(({ rules }) =>
      rules.filter(({ remote }) => remote === `group ${ref.id}`),
    );
    const users = [...this.ports.values()].filter(({ groups }) => groups.has(ref.id));
    const obstacles = [...group.rules.filter((rule) => this.isStrangers(rule)), ...referring, ...users];
    if (obstacles.length > 0)
      throw new GrigriError("cloud-refused", `cannot delete ${group.name}`, {
        detail: `it is held by ${obstacles.map(({ id }) => id).join(", ")}`,
      });
    this.groups.delete(ref.id);
  }
}
