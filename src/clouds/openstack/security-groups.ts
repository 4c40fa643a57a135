/** Neutron's security groups. Rules are read inside their group, and never from the list that some clouds misfilter. */
import { GrigriError, hasCode } from "../../base/errors.ts";
import {
  describeRule,
  type FoundRule,
  type Group,
  type GroupMark,
  groupName,
  type NetworkPort,
  type Receipt,
  type Rule,
} from "../../base/firewall.ts";
import { type Strings, same } from "../../base/records.ts";
import type { Firewall, GroupRef } from "../firewall.ts";
import { readGroupMark, readMark, writeMark } from "../mark-text.ts";
import { notOurs } from "../words.ts";
import { type Api, type Call, isIn, unwrap } from "./api.ts";
import { Rejection, unlessGone } from "./faults.ts";
import { ruleMark } from "./marks.ts";
import { explainQuota } from "./quota.ts";
import { carries } from "./records.ts";
import { toFields, toRule } from "./rules.ts";
import { findPort } from "./servers.ts";
import {
  type GroupRecord,
  groupRecord,
  type PortRecord,
  portRecord,
  resource,
  ruleRecord,
  ruleTemplate,
} from "./shapes.ts";

const unchanged: Receipt = { requestId: "" };
const mostPortUpdates = 5;

export class SecurityGroups implements Firewall {
  readonly #api: Api;

  constructor(api: Api) {
    this.#api = api;
  }

  async groups(controller: string): Promise<Group[]> {
    return (await this.#all()).filter(({ mark }) => mark?.controller === controller);
  }

  async group(id: string): Promise<Group | undefined> {
    const { project } = await this.#api.session();
    const record = await this.#api.find("security_group", groupRecord, {
      doing: `read security group ${id}`,
      service: "neutron",
      path: ["security-groups", id],
    });
    return record && toGroup(isIn(project, record) ? record : { ...record, description: undefined });
  }

  async ports(controller: string): Promise<NetworkPort[]> {
    return (await this.#api.listOwn("ports", portRecord)).flatMap((port) => {
      const mark = readMark(port.description);
      const groups = port.port_security_enabled === false ? null : (port.security_groups ?? null);
      return mark?.controller === controller ? [{ id: port.id, mark, groups }] : [];
    });
  }

  async createGroup(mark: GroupMark): Promise<Receipt & { readonly id: string }> {
    const name = groupName(mark);
    const call: Call = {
      doing: `create security group ${name}`,
      service: "neutron",
      method: "POST",
      path: ["security-groups"],
      body: { security_group: { name, description: writeMark(mark) } },
    };
    const needs = { security_group: 1, security_group_rule: 2 };
    const reply = await this.#api.send(call).catch(explainQuota(this.#api, "neutron", needs));
    return { id: unwrap("security_group", resource, call, reply).id, requestId: reply.requestId };
  }

  async removeGroup(ref: GroupRef): Promise<Receipt> {
    const ours = await this.#ours(ref);
    if (!ours) return unchanged;
    const [ports, groups] = await Promise.all([this.#api.listOwn("ports", portRecord), this.#all()]);
    const added = ours.rules.filter((rule) => !rule.ours && !isStock(rule));
    const templates = added.length > 0 ? await this.#templates() : [];
    const theirs = added.filter((rule) => !templates.includes(describeRule(rule)));
    const obstacles = obstaclesTo(ours, theirs, ports, groups);
    if (obstacles.length === 0) return this.#delete(`security group ${ours.name}`, ["security-groups", ours.id]);
    throw new GrigriError("cloud-refused", `cannot delete security group ${ours.name}`, {
      detail: obstacles.map(({ what }) => what).join("; "),
      hint: `to let it go, run: ${obstacles.map(({ fix }) => fix).join("; ")}`,
    });
  }

  async addRule(ref: GroupRef, rule: Rule): Promise<Receipt> {
    const doing = `add "${describeRule(rule)}" to security group ${groupName(ref.mark)}`;
    const fields = toFields(rule, ref.id);
    const group = await this.#ours(ref);
    if (!group) throw new GrigriError("cloud-refused", `cannot ${doing}: the group is gone`);
    const wanted = describeRule(toRule(fields));
    if (group.rules.some((each) => describeRule(each) === wanted)) return unchanged;
    const body = { security_group_rule: { ...fields, description: ruleMark(ref.id) } };
    try {
      const call = { doing, service: "neutron", method: "POST", path: ["security-group-rules"], body } as const;
      return { requestId: (await this.#api.send(call)).requestId };
    } catch (error) {
      if (error instanceof Rejection && error.type === "SecurityGroupRuleExists") return unchanged;
      return explainQuota(this.#api, "neutron", { security_group_rule: 1 })(error);
    }
  }

  async removeRule(ref: GroupRef, id: string): Promise<Receipt> {
    const path = ["security-group-rules", id];
    const group = await this.#ours(ref);
    const rule = await this.#api.find("security_group_rule", ruleRecord, {
      doing: `read rule ${id}`,
      service: "neutron",
      path,
    });
    if (!rule) return unchanged;
    const what = `rule "${describeRule(toRule(rule))}" (${id})`;
    if (!group || rule.security_group_id !== ref.id) throw notOurs(what, "it is in another group");
    if (rule.description !== ruleMark(ref.id)) throw notOurs(what, "it does not have our mark");
    return this.#delete(what, path);
  }

  async changePort(
    { id, mark }: Pick<NetworkPort, "id" | "mark">,
    { add, remove }: { readonly add: readonly string[]; readonly remove: readonly string[] },
  ): Promise<Receipt> {
    const doing = `change the security groups of ${mark.name}`;
    const { project } = await this.#api.session();
    for (let updates = 1; ; updates++) {
      const port = await findPort(this.#api, id);
      if (!port && add.length === 0) return unchanged;
      if (!port) throw new GrigriError("cloud-refused", `cannot ${doing}: its port is gone`);
      if (!carries(port, mark) || !isIn(project, port)) throw notOurs(`port ${id}`, "its mark is not the one expected");
      const { security_groups: before = [], revision_number: revision } = port;
      const after = [...new Set([...before.filter((group) => !remove.includes(group)), ...add])];
      if (same(after, before)) return unchanged;
      try {
        // The whole list is replaced, so it must still be the one that was read.
        const headers: Strings = revision === undefined ? {} : { "if-match": `revision_number=${revision}` };
        const body = { port: { security_groups: after } };
        const call = { doing, service: "neutron", method: "PUT", path: ["ports", id], headers, body } as const;
        return { requestId: (await this.#api.send(call)).requestId };
      } catch (error) {
        if (!(error instanceof Rejection) || error.status !== 412 || updates === mostPortUpdates) throw error;
      }
    }
  }

  async #all(): Promise<Group[]> {
    return (await this.#api.listOwn("security-groups", groupRecord)).map(toGroup);
  }

  /** Since 2023.2, an operator chooses the rules that each new group starts with. Nothing on a rule says so. */
  async #templates(): Promise<string[]> {
    const call = {
      doing: "list the default rules",
      service: "neutron",
      path: ["default-security-group-rules"],
    } as const;
    const templates = await this.#api
      .list("default_security_group_rules", ruleTemplate, call)
      .catch((error) => (hasCode(error, "cloud-refused") ? [] : Promise.reject(error)));
    return templates
      .filter((template) => template.used_in_non_default_sg)
      .map((template) => describeRule(toRule({ ...template, security_group_id: "PARENT" })));
  }

  async #ours({ id, mark }: GroupRef): Promise<Group | undefined> {
    const group = await this.group(id);
    if (!group || same(group.mark, mark)) return group;
    throw notOurs(`security group ${group.name} (${id})`, "its mark is not the one expected");
  }

  async #delete(what: string, path: readonly string[]): Promise<Receipt> {
    const call = { doing: `delete ${what}`, service: "neutron", method: "DELETE", path } as const;
    return { requestId: (await this.#api.send(call).catch(unlessGone))?.requestId ?? "" };
  }
}

function toGroup({ id, name, description, security_group_rules: records }: GroupRecord): Group {
  if (!records) throw new GrigriError("cloud-failed", `cannot read security group ${name}: Neutron left out its rules`);
  const rules = records
    .filter((rule) => rule.security_group_id === id)
    .map((rule) => ({ ...toRule(rule), id: rule.id, ours: rule.description === ruleMark(id) }));
  return { id, name, mark: readGroupMark(description), rules };
}

function isStock({ direction, protocol, remote }: FoundRule): boolean {
  return direction === "egress" && protocol === "any" && remote === "anywhere";
}

/** Neutron itself refuses only for a port. It silently deletes the rules of other groups that name this one. */
function obstaclesTo(
  ours: Group,
  theirs: readonly FoundRule[],
  ports: readonly PortRecord[],
  groups: readonly Group[],
): { what: string; fix: string }[] {
  const users = ports.filter(({ security_groups }) => security_groups?.includes(ours.id));
  const inside = theirs.map((rule) => ({ rule, group: ours }));
  const referring = groups.flatMap((group) =>
    group.rules
      .filter((rule) => rule.remote === `group ${ours.id}`)
      .filter((rule) => !rule.ours || group.mark?.controller !== ours.mark?.controller)
      .map((rule) => ({ rule, group })),
  );
  return [
    ...users.map(({ id, device_id }) => ({
      what: `port ${id}${device_id && ` of ${device_id}`} uses it`,
      fix: `openstack port unset --security-group ${ours.id} ${id}`,
    })),
    ...[...inside, ...referring].map(({ rule, group }) => ({
      what: `someone else's rule "${describeRule(rule)}" (${rule.id}) in group ${group.name} would go with it`,
      fix: `openstack security group rule delete ${rule.id}`,
    })),
  ];
}
