/** What the engine relies on in every cloud that has a firewall, real or simulated. */
import { randomUUID } from "node:crypto";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { describeRule, type FoundRule, type GroupMark, groupName, type Rule } from "../../src/base/firewall.ts";
import type { Firewall, GroupRef } from "../../src/clouds/firewall.ts";
import { newAttempt, Scene, type Subject } from "./scene.ts";

/** What someone else can do in the same project. Nothing made here has a mark, and `tearDown` must delete it. */
export interface FirewallUser {
  /** Resolves to its id. */
  addGroup(name: string): Promise<string>;
  /** Resolves to its id. */
  addRule(group: string, rule: Rule): Promise<string>;
  removeRule(id: string): Promise<void>;
  removeGroup(id: string): Promise<void>;
  setPortGroups(port: string, groups: readonly string[]): Promise<void>;
}

export interface FirewallUnderTest extends Subject {
  readonly user: FirewallUser;
}

const rule = (change: Partial<Rule> = {}): Rule => ({
  direction: "ingress",
  family: 4,
  protocol: "tcp",
  ports: { from: 80, to: 80 },
  remote: "anywhere",
  ...change,
});
const web = rule();
const ssh = rule({ ports: { from: 22, to: 22 } });

/** `setUp` runs before each test. */
export function firewallContract(name: string, setUp: () => FirewallUnderTest | Promise<FirewallUnderTest>): void {
  describe(`the firewall contract: ${name}`, () => {
    let subject: FirewallUnderTest;
    let firewall: Firewall;
    let user: FirewallUser;
    let scene: Scene;
    let made: GroupRef[];

    beforeEach(async () => {
      subject = await setUp();
      if (!subject.cloud.firewall) throw new Error("this cloud has no firewall");
      [firewall, user, scene, made] = [subject.cloud.firewall, subject.user, new Scene(subject), []];
    });

    afterEach(async () => {
      await scene.removeInstances();
      for (const { id } of made) if (await firewall.group(id)) await user.removeGroup(id);
      await subject.tearDown?.();
    });

    async function createGroup(change: Partial<GroupMark> = {}): Promise<GroupRef> {
      const { controller, model } = scene;
      const mark = { version: 1, controller, model, purpose: "baseline", attempt: newAttempt(), ...change } as const;
      const ref = { id: (await firewall.createGroup(mark)).id, mark };
      made.push(ref);
      return ref;
    }

    const rulesOf = async (id: string): Promise<readonly FoundRule[]> => (await firewall.group(id))?.rules ?? [];
    const ourRules = async ({ id }: GroupRef): Promise<FoundRule[]> => (await rulesOf(id)).filter(({ ours }) => ours);
    const described = (rules: readonly Rule[]): string[] => rules.map(describeRule).sort();

    async function onlyPort() {
      const [port, ...more] = await firewall.ports(scene.controller);
      if (!port || more.length > 0) throw new Error("expected one port");
      return { ...port, groups: port.groups?.toSorted() };
    }

    test("lists a group with its mark and name, for its own controller only", async () => {
      expect((await subject.cloud.describe()).firewall).toBeDefined();
      expect(await firewall.groups(scene.controller)).toEqual([]);
      const ours = await createGroup({ purpose: "app-web" });
      await createGroup({ controller: randomUUID() });
      const namesake = await user.addGroup(groupName(ours.mark));
      const found = { ...ours, name: groupName(ours.mark) };
      expect(await firewall.groups(scene.controller)).toMatchObject([found]);
      expect(await firewall.group(ours.id)).toMatchObject(found);
      expect(await firewall.group(namesake)).toMatchObject({ mark: null });
      expect(await ourRules(ours)).toEqual([]);
    });

    test("reads back each kind of rule as it was given, and adds none twice", async () => {
      const [group, other] = [await createGroup(), await createGroup({ purpose: "global" })];
      const rules = [
        web,
        rule({ family: 6 }),
        rule({ protocol: "udp", ports: { from: 60_000, to: 61_000 }, remote: "192.0.2.0/24" }),
        rule({ ports: null, remote: "192.0.2.7/32" }),
        rule({ family: 6, remote: "2001:db8::/32" }),
        rule({ protocol: "icmp", ports: null }),
        rule({ family: 6, protocol: "icmp", ports: null }),
        rule({ protocol: "any", ports: null, remote: "members" }),
        rule({ protocol: "47", ports: null, remote: `group ${other.id}` }),
        rule({ direction: "egress", remote: "198.51.100.0/24" }),
      ];
      for (const each of [...rules, web]) await firewall.addRule(group, each);
      expect(described(await ourRules(group))).toEqual(described(rules));
      const listed = (await firewall.groups(scene.controller)).find(({ id }) => id === group.id);
      expect(described(listed?.rules ?? [])).toEqual(described(await rulesOf(group.id)));
      expect(await ourRules(other)).toEqual([]);
    });

    test("removes one rule of ours, harmlessly if repeated, and none of another group's", async () => {
      const [group, other] = [await createGroup(), await createGroup({ purpose: "global" })];
      await Promise.all([firewall.addRule(group, web), firewall.addRule(group, ssh), firewall.addRule(other, web)]);
      const id = (await ourRules(group)).find(({ ports }) => ports?.from === 80)?.id ?? "";
      await expect(firewall.removeRule(other, id)).rejects.toMatchObject({ code: "not-ours" });
      await firewall.removeRule(group, id);
      expect(await firewall.removeRule(group, id)).toEqual({ requestId: "" });
      expect(described(await ourRules(group))).toEqual(described([ssh]));
      expect(described(await ourRules(other))).toEqual(described([web]));
    });

    test("leaves a stranger's rule alone, and takes it as the equal of ours", async () => {
      const group = await createGroup();
      const id = await user.addRule(group.id, web);
      expect(await firewall.addRule(group, web)).toEqual({ requestId: "" });
      await expect(firewall.removeRule(group, id)).rejects.toMatchObject({ code: "not-ours" });
      expect(await rulesOf(group.id)).toContainEqual({ ...web, id, ours: false });
      expect(await ourRules(group)).toEqual([]);
    });

    test("shows a wipe, and takes every rule back, egress too", async () => {
      const group = await createGroup();
      const egress = ([4, 6] as const).map((family) =>
        rule({ direction: "egress", family, protocol: "any", ports: null }),
      );
      for (const each of [ssh, ...egress]) await firewall.addRule(group, each);
      for (const { id } of await rulesOf(group.id)) await user.removeRule(id);
      expect(await firewall.group(group.id)).toMatchObject({ rules: [] });
      for (const each of [ssh, ...egress]) await firewall.addRule(group, each);
      expect(described(await ourRules(group))).toEqual(described([ssh, ...egress]));
    });

    test("changes no group whose mark is another's", async () => {
      const group = await createGroup();
      await firewall.addRule(group, web);
      const before = await ourRules(group);
      const changes = [{ controller: randomUUID() }, { model: randomUUID() }, { attempt: "another" }];
      const wrongs = changes.map((change) => ({ id: group.id, mark: { ...group.mark, ...change } }));
      for (const wrong of [...wrongs, { id: await user.addGroup(groupName(group.mark)), mark: group.mark }]) {
        await expect(firewall.addRule(wrong, ssh)).rejects.toMatchObject({ code: "not-ours" });
        await expect(firewall.removeRule(wrong, before[0]?.id ?? "")).rejects.toMatchObject({ code: "not-ours" });
        await expect(firewall.removeGroup(wrong)).rejects.toMatchObject({ code: "not-ours" });
      }
      expect(await ourRules(group)).toEqual(before);
    });

    test("removes a group with our rules, and then says that there is none", async () => {
      const group = await createGroup();
      await firewall.addRule(group, rule({ remote: "members" }));
      await firewall.removeGroup(group);
      expect(await firewall.group(group.id)).toBeUndefined();
      expect(await firewall.groups(scene.controller)).toEqual([]);
      expect(await firewall.removeGroup(group)).toEqual({ requestId: "" });
      await expect(firewall.addRule(group, web)).rejects.toMatchObject({ code: "cloud-refused" });
    });

    test("keeps a group whose removal would take a stranger's rule, and names each", async () => {
      const group = await createGroup();
      const theirs = await user.addGroup("theirs");
      const ids = [
        await user.addRule(group.id, web),
        await user.addRule(theirs, rule({ remote: `group ${group.id}` })),
      ];
      for (const [index, next] of ids.entries()) {
        const error = await firewall.removeGroup(group).catch((failure) => failure);
        expect(error).toMatchObject({ code: "cloud-refused" });
        for (const id of ids.slice(index)) expect(`${error.detail} ${error.hint}`).toContain(id);
        await user.removeRule(next);
      }
      await firewall.removeGroup(group);
      expect(await firewall.group(group.id)).toBeUndefined();
    });

    test("puts groups on an instance's port, beside a stranger's, and keeps a group that is in use", async () => {
      const [baseline, app] = [await createGroup(), await createGroup({ purpose: "app-web" })];
      const instance = await scene.instance([baseline.id]);
      const port = await onlyPort();
      expect(port).toMatchObject({ mark: instance.mark, groups: [baseline.id] });
      expect(await firewall.ports(randomUUID())).toEqual([]);

      const theirs = await user.addGroup("theirs");
      await user.setPortGroups(port.id, [theirs]);
      expect((await onlyPort()).groups).toEqual([theirs]);
      await firewall.changePort(port, { add: [baseline.id, app.id], remove: [] });
      expect(await firewall.changePort(port, { add: [app.id], remove: [] })).toEqual({ requestId: "" });
      expect((await onlyPort()).groups).toEqual([baseline.id, app.id, theirs].sort());

      const wrong = { id: port.id, mark: { ...port.mark, attempt: "another" } };
      await expect(firewall.changePort(wrong, { add: [], remove: [app.id] })).rejects.toMatchObject({
        code: "not-ours",
      });
      const inUse = { code: "cloud-refused", detail: expect.stringContaining(port.id) };
      await expect(firewall.removeGroup(app)).rejects.toMatchObject(inUse);
      await firewall.changePort(port, { add: [], remove: [app.id] });
      await firewall.removeGroup(app);
      expect((await onlyPort()).groups).toEqual([baseline.id, theirs].sort());

      await subject.cloud.remove(instance);
      await scene.reaches(instance.mark, "gone");
      expect(await firewall.ports(scene.controller)).toEqual([]);
      await firewall.removeGroup(baseline);
    });
  });
}
