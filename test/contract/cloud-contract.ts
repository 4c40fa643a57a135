/** What the engine relies on in every cloud, real or simulated. */
import { randomBytes, randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { GrigriError } from "../../src/base/errors.ts";
import type { Instance, InstanceState, Mark, Profiles } from "../../src/base/instances.ts";
import type { Cloud, InstanceRef } from "../../src/clouds/cloud.ts";

/** A test that needs a missing hook is reported as skipped. */
export interface CloudUnderTest {
  readonly cloud: Cloud;
  /** Needed if the cloud's facts name no base. */
  readonly base?: string;
  /** Set if its instances are real enough to run a shell script, as the tests of `hosting` need. */
  readonly runsPrograms?: boolean;
  /** Lets time pass between two looks. By default, real time. */
  wait?(ms: number): Promise<void>;
  /** Copies an instance, mark and all, as a user would. `tearDown` must delete the copy. */
  copy?(instance: InstanceRef, name: string): Promise<void>;
  /** Takes an instance down behind our back, as a power cut would. */
  crash?(instance: InstanceRef): Promise<void>;
  /** Makes an instance's mark unreadable. `tearDown` must delete the instance. */
  damageMark?(instance: InstanceRef): Promise<void>;
  /** Writes a file as the machine itself would. Needed if the cloud has `readFile` and no `hosting`. */
  plant?(instance: InstanceRef, path: string, text: string): Promise<void>;
  /** Whether the instance is there, whoever's it is. */
  exists?(name: string): Promise<boolean>;
  /** Runs after the suite has removed what is still its own. Released instances are left to it. */
  tearDown?(): Promise<void>;
}

const lookEveryMs = 50;
const mostLooks = 2400;

/** Where a cloud differs by its nature. The tests that cannot apply are changed, or reported as skipped. */
export interface Nature {
  /** Its machines are lent, so that a later instance may have an earlier one's id. */
  readonly reusesIds?: boolean;
  /** It has no power over its machines, so that `stop` does not make them `stopped`. */
  readonly cannotStop?: boolean;
  /** Why a test cannot apply, by the start of its name. */
  readonly except?: Readonly<Record<string, string>>;
}

/** `setUp` runs before each test. */
export function cloudContract(
  name: string,
  setUp: () => CloudUnderTest | Promise<CloudUnderTest>,
  nature: Nature = {},
): void {
  describe(`the cloud contract: ${name}`, () => {
    let subject: CloudUnderTest;
    let cloud: Cloud;
    let controller: string;
    let model: string;
    let made: InstanceRef[];

    beforeEach(async ({ task, skip }) => {
      subject = await setUp();
      cloud = subject.cloud;
      [controller, model, made] = [randomUUID(), randomUUID(), []];
      for (const [start, why] of Object.entries(nature.except ?? {})) if (task.name.startsWith(start)) skip(why);
    });

    afterEach(async () => {
      // A test may have made these foreign on purpose. What they leave shows in the cloud's own tearDown.
      for (const ref of made) await cloud.remove(ref).catch(() => undefined);
      for (const owner of new Set(made.map(({ mark }) => mark.controller))) {
        await cloud.removeShared({ controller: owner }).catch(() => undefined);
      }
      await subject.tearDown?.();
    });

    function newMark(change: Partial<Mark> = {}): Mark {
      const [machine, attempt] = [`${made.length}`, randomBytes(4).toString("hex")];
      return { version: 1, controller, model, machine, attempt, name: `grigri-${machine}-${attempt}`, ...change };
    }

    async function create(
      mark = newMark(),
      script = `: secret-${mark.attempt}\n`,
      profiles?: Profiles,
    ): Promise<InstanceRef> {
      const base = subject.base ?? (await cloud.describe()).bases?.[0] ?? "";
      made.push({ mark, id: null });
      const seed = `{"token":"secret-${mark.attempt}"}`;
      const { id } = await cloud.create({ mark, base, constraints: {}, seed, script, profiles });
      const ref = { mark, id };
      return { mark, id: id ?? (await reaches(ref, "down", "running"))?.id ?? null };
    }

    async function find({ mark }: InstanceRef): Promise<Instance | undefined> {
      return (await cloud.list(mark.controller)).find((instance) => instance.name === mark.name);
    }

    async function reaches(ref: InstanceRef, ...states: (InstanceState | "gone")[]): Promise<Instance | undefined> {
      for (let looks = 1; ; looks++) {
        const instance = await find(ref);
        const state = instance?.state ?? "gone";
        if (states.includes(state) || looks === mostLooks) {
          expect(states).toContain(state);
          return instance;
        }
        await (subject.wait ?? pause)(lookEveryMs);
      }
    }

    async function running(mark = newMark(), script?: string): Promise<InstanceRef> {
      const ref = await create(mark, script);
      await cloud.start(ref);
      await reaches(ref, "running");
      return ref;
    }

    async function comesToHold(ref: InstanceRef, path: string, text: string): Promise<void> {
      for (let looks = 1; looks < mostLooks && (await cloud.readFile?.(ref, path)) !== text; looks++) {
        await (subject.wait ?? pause)(lookEveryMs);
      }
      expect(await cloud.readFile?.(ref, path)).toBe(text);
    }

    test("describes the same place each time", async () => {
      const facts = await cloud.describe();
      expect(facts.identity).not.toBe("");
      expect(facts.architecture).toMatch(/^\w+$/);
      for (const base of facts.bases ?? []) expect(base).toMatch(/^[^@]+@[^@]+$/);
      expect(await cloud.describe()).toEqual(facts);
      expect(cloud.settleMs).toBeGreaterThanOrEqual(0);
    });

    test("reports a possible capacity", async ({ skip }) => {
      const capacity = await cloud.capacity?.();
      if (!capacity) return skip("its machines share no host");
      expect(capacity.cores).toBeGreaterThanOrEqual(1);
      expect(capacity.freeMemory).toBeGreaterThanOrEqual(0);
      expect(capacity.freeMemory).toBeLessThanOrEqual(capacity.memory);
    });

    test("lists an instance with its mark, for its own controller only", async () => {
      expect(await cloud.list(controller)).toEqual([]);
      const [ours, theirs] = await Promise.all([create(), create(newMark({ controller: randomUUID() }))]);
      await reaches(ours, "down", "running");
      await reaches(theirs, "down", "running");
      expect(await cloud.list(controller)).toMatchObject([{ id: ours.id, name: ours.mark.name, mark: ours.mark }]);
      expect(ours.id).not.toBe(theirs.id);
    });

    test("starts, stops and removes, and each is harmless when repeated", async () => {
      const ref = await running();
      await cloud.start(ref);
      await reaches(ref, "running");
      if (!nature.cannotStop) {
        await cloud.stop(ref);
        await reaches(ref, "stopped");
        await cloud.stop(ref);
      }
      await cloud.start(ref);
      expect(await reaches(ref, "running")).toMatchObject({ id: ref.id, mark: ref.mark });
      await cloud.remove(ref);
      await reaches(ref, "gone");
      await cloud.remove(ref);
      expect(await cloud.list(controller)).toEqual([]);
    });

    test("removes by the mark alone an instance whose id was never seen", async () => {
      const ref = await create();
      await reaches(ref, "down", "running");
      await cloud.remove({ mark: ref.mark, id: null });
      await reaches(ref, "gone");
    });

    test("tells a later instance of the same name apart, and leaves it alone", async () => {
      const first = await create();
      await cloud.remove(first);
      await reaches(first, "gone");
      // Where the id may be the same, the attempt alone tells the two apart.
      const second = await create(nature.reusesIds ? { ...first.mark, attempt: "later" } : first.mark);
      if (!nature.reusesIds) expect(second.id).not.toBe(first.id);
      // A cloud that goes by id finds the first one gone; one that goes by name finds another's.
      await cloud.remove(first).catch((error) => expect(error).toMatchObject({ code: "not-ours" }));
      expect(await reaches(second, "down", "running")).toMatchObject({ id: second.id });
    });

    test("changes nothing whose mark is another's", async () => {
      const ref = await running();
      for (const change of [{ controller: randomUUID() }, { model: randomUUID() }, { attempt: "another" }]) {
        const wrong = { id: ref.id, mark: { ...ref.mark, ...change } };
        for (const call of ["start", "stop", "remove", "release"] as const) {
          await expect(cloud[call](wrong), call).rejects.toMatchObject({ code: "not-ours" });
        }
      }
      expect(await find(ref)).toMatchObject({ state: "running", mark: ref.mark });
    });

    test("a released instance stays, and is no longer ours", async () => {
      const ref = await create();
      await cloud.release(ref);
      await reaches(ref, "gone");
      await expect(cloud.remove(ref)).rejects.toMatchObject({ code: "not-ours" });
      await cloud.removeShared({ controller });
      if (subject.exists) expect(await subject.exists(ref.mark.name)).toBe(true);
    });

    test("keeps the seed out of lists and boot logs", async () => {
      const ref = await running();
      expect(JSON.stringify(await cloud.list(controller)) + (await cloud.bootLog(ref))).not.toContain("secret-");
    });

    test("clears a scope only once it is empty, and leaves other models running", async () => {
      const [ours, neighbour] = [await create(), await running(newMark({ model: randomUUID() }))];
      await expect(cloud.removeShared({ controller, model })).rejects.toMatchObject({ name: "GrigriError" });
      await cloud.remove(ours);
      await reaches(ours, "gone");
      await cloud.removeShared({ controller, model });
      await expect(cloud.removeShared({ controller })).rejects.toMatchObject({ name: "GrigriError" });
      expect(await find(neighbour)).toMatchObject({ state: "running" });

      await cloud.remove(neighbour);
      await reaches(neighbour, "gone");
      await cloud.removeShared({ controller });
      await cloud.removeShared({ controller });
    });

    test("publishes exactly the ports asked for, and keeps their addresses", async ({ skip }) => {
      if (!cloud.publish) return skip("its machines are reached at their own addresses");
      const ref = await running();
      const web = { protocol: "tcp", from: 21_080, to: 21_081 } as const;
      const dns = { protocol: "udp", from: 21_053, to: 21_053 } as const;
      const first = await cloud.publish(ref, [web, dns, { protocol: "icmp", from: 0, to: 0 }], []);
      const ports = first.map(({ port, protocol }) => `${port}/${protocol}`);
      expect(ports.toSorted()).toEqual(["21053/udp", "21080/tcp", "21081/tcp"]);
      for (const { address } of first) expect(address).toMatch(/^.+:\d+$/);
      expect(await cloud.publish(ref, [web, dns], first)).toEqual(first);
      expect(await cloud.publish(ref, [web], first)).toEqual(first.filter(({ protocol }) => protocol === "tcp"));
      expect(await cloud.publish(ref, [], first)).toEqual([]);
    });

    test("reads a file, even while the instance is stopped, and only if the mark is right", async ({ skip }) => {
      const { hosting } = cloud;
      const plant =
        subject.plant ??
        (hosting?.writeFile && ((ref, path, text) => hosting.writeFile(ref, path, Buffer.from(text), 0o600)));
      if (!cloud.readFile || !plant) return skip("its machines' files are out of reach");
      const ref = await create();
      const path = "/var/lib/a b&c?d#é.json";
      expect(await cloud.readFile(ref, path)).toBeUndefined();
      await plant(ref, path, '{"type":"error"}\n');
      expect(await cloud.readFile(ref, path)).toBe('{"type":"error"}\n');
      expect(await cloud.readFile(ref, `${path}/below`)).toBeUndefined();
      await expect(cloud.readFile(ref, "/var/lib")).rejects.toMatchObject({ name: "GrigriError" });
      const wrong = { ...ref, mark: { ...ref.mark, attempt: "another" } };
      await expect(cloud.readFile(wrong, path)).rejects.toMatchObject({ code: "not-ours" });
    });

    test("holds a controller, and runs its script at every boot", async ({ skip }) => {
      const { hosting } = cloud;
      if (!hosting?.exec || !subject.runsPrograms) return skip("it runs no controller");
      const awkward = `it's "$HOME" \\ é: #`;
      const ref = await running(newMark({ role: "controller" }), `cat >>/var/lib/boots <<'END'\n${awkward}\nEND\n`);
      await comesToHold(ref, "/var/lib/boots", `${awkward}\n`);

      await hosting.writeFile(ref, "/var/lib/tool", Buffer.from("an earlier version"), 0o600);
      await hosting.writeFile(
        ref,
        "/var/lib/tool",
        Buffer.from('#!/bin/sh\nstat -c "%a %U" $0; echo "$1" >&2; exit 3'),
        0o750,
      );
      expect(await hosting.exec(ref, ["/var/lib/tool", awkward])).toEqual({
        code: 3,
        output: `750 root\n${awkward}\n`,
      });
      expect(await hosting.exec(ref, ["true"])).toEqual({ code: 0, output: "" });
      expect(await hosting.exec(ref, ["no-such-program"])).toMatchObject({ code: 127 });
      expect((await hosting.exec(ref, ["seq", "100000"])).output).toMatch(/^[\d\n]{100,100000}\n100000\n$/);

      const settled = await hosting.settle(ref, 17_070);
      expect(settled.addresses[0]).toBe(`${(await find(ref))?.addresses[0]}:17070`);
      expect(await hosting.settle(ref, 17_070)).toEqual(settled);

      const wrong = { ...ref, mark: { ...ref.mark, attempt: "another" } };
      for (const call of [
        () => hosting.writeFile(wrong, "/var/lib/tool", Buffer.alloc(0), 0o600),
        () => hosting.exec(wrong, ["true"]),
        () => hosting.annotate(wrong, "another's"),
        () => hosting.settle(wrong, 17_070),
      ]) {
        await expect(call()).rejects.toMatchObject({ code: "not-ours" });
      }

      await hosting.annotate(ref, awkward);
      await cloud.stop(ref);
      expect(await reaches(ref, "stopped")).toMatchObject({ note: awkward });
      await cloud.start(ref);
      await comesToHold(ref, "/var/lib/boots", `${awkward}\n${awkward}\n`);
      expect(await hosting.settle(ref, 17_070)).toEqual(settled);
    });

    test("lists a user's copy apart, and does not remove it with the original", async ({ skip }) => {
      if (!subject.copy) return skip("no way to copy an instance");
      const ref = await create();
      const copyName = `${ref.mark.name}-copy`;
      await subject.copy(ref, copyName);
      const copy = (await cloud.list(controller)).find((instance) => instance.name === copyName);
      expect(copy?.mark).toEqual(ref.mark);
      expect(copy?.id).not.toBe(ref.id);
      await expect(cloud.remove({ mark: ref.mark, id: copy?.id ?? "" })).rejects.toMatchObject({ code: "not-ours" });

      await cloud.remove({ mark: ref.mark, id: null });
      await reaches(ref, "gone");
      expect(await cloud.list(controller)).toMatchObject([{ name: copyName }]);
    });

    test("lists an instance whose mark is unreadable, and leaves it alone", async ({ skip }) => {
      if (!subject.damageMark) return skip("no way to damage a mark");
      const ref = await create();
      await subject.damageMark(ref);
      await expect(cloud.remove(ref)).rejects.toMatchObject({ code: "not-ours" });
      expect(await find(ref)).toMatchObject({ mark: null });
    });

    test("lists the profiles that it was last given, and takes all of them or none", async ({ skip }) => {
      if (!cloud.setProfiles) return skip("its machines are not LXD instances");
      const web = { config: { "environment.A": "1" }, devices: { tun: { type: "unix-char", path: "/dev/net/tun" } } };
      const db = { config: { "environment.B": "2" }, devices: {} };
      const ref = await create(newMark(), undefined, { web });
      expect((await find(ref))?.profiles).toEqual({ web });
      await cloud.setProfiles(ref, { db });
      await cloud.setProfiles(ref, { db });
      const bad = { config: { nonsense: "1" }, devices: {} };
      await expect(create(newMark(), undefined, { bad })).rejects.toMatchObject({ code: "cloud-refused" });
      await expect(cloud.setProfiles(ref, { web, bad })).rejects.toBeInstanceOf(GrigriError);
      await expect(cloud.setProfiles({ ...ref, id: "another" }, {})).rejects.toMatchObject({ code: "not-ours" });
      expect((await find(ref))?.profiles).toEqual({ db });
      await cloud.setProfiles(ref, {});
      expect(await find(ref)).not.toHaveProperty("profiles");
    });

    test("brings back the same instance after a crash", async ({ skip }) => {
      if (!subject.crash) return skip("no way to crash an instance");
      const ref = await running();
      await subject.crash(ref);
      await reaches(ref, "down", "stopped");
      await cloud.start(ref);
      expect(await reaches(ref, "running")).toMatchObject({ id: ref.id });
    });
  });
}
