import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { eventually, isolations, LocalRig, run } from "../../../test/contract/local-rig.ts";
import { openCloud } from "../registry.ts";
import { checkLocal, parkLocalCloud, probeLocal } from "./index.ts";

let rig: LocalRig;

describe.each(isolations)("as %s", (isolation) => {
  beforeEach(() => {
    rig = new LocalRig(isolation);
  });
  afterEach(() => rig.tearDown());

  const copiesOfMachine = async () =>
    (await rig.processes()).filter((line) => /^\s*\d+ (unshare .*enclose\.sh|perl .*supervisor\.pl)/.test(line)).length;

  test("parking leaves no process, and the machines come back as they were", async () => {
    const [a, b] = await Promise.all([rig.boot("a"), rig.boot("b")]);
    await rig.cloud.stop(b);
    const before = await rig.cloud.list("c");
    await parkLocalCloud(rig.settings);
    expect(await rig.states()).toEqual({ a: "down", b: "stopped" });
    expect(await rig.processes()).toEqual([]);

    expect(await rig.cloud.evidence(a)).toEqual({
      "agent's log": "the agent has written none",
      host: expect.stringContaining("MiB of memory are free"),
    });

    await rig.cloud.start(a);
    expect(await rig.cloud.list("c")).toEqual(before);
    expect((await rig.agentStart(a, 2)).boot).not.toBe((await rig.agentStart(a, 1)).boot);
  });

  test("starts from several processes at once make one machine, which outlives them", async () => {
    const ref = await rig.create("a");
    const driver = await rig.driver("a", ["start"]);
    await Promise.all([1, 2, 3].map(() => run(process.execPath, driver)));
    await rig.agentStart(ref, 1);
    expect(await rig.states()).toEqual({ a: "running" });
    expect(await copiesOfMachine()).toBe(1);
  });

  test("whenever its caller is killed, the machine can be finished and then removed without a trace", async () => {
    const ref = { mark: rig.spec("a").mark, id: null };
    const seen = new Set<string>();
    for (let dieAt = 1; ; dieAt++) {
      const driver = await rig.driver("a", ["create", "start", "publish", "remove"], dieAt);
      const death = await run(process.execPath, driver).then(
        () => undefined,
        (error) => error,
      );
      if (!death) break;
      expect(death.signal, death.stderr).toBe("SIGKILL");

      const { a: state = "absent" } = await rig.states();
      seen.add(state);
      if (state === "down" || state === "running") {
        await rig.cloud.start(ref);
        await eventually(async () => expect(await copiesOfMachine()).toBeLessThanOrEqual(1));
      }
      await rig.cloud.remove(ref);
      await rig.cloud.removeShared({ controller: "c" });
      expect(readdirSync(rig.folder), `point ${dieAt}`).toEqual([]);
      await eventually(async () => expect(await rig.processes(), `point ${dieAt}`).toEqual([]));
    }
    expect([...seen].toSorted()).toEqual(["absent", "down", "half-made", "running"]);
  });

  test("removing a machine whose folder was deleted still ends its processes", async () => {
    const ref = await rig.boot("a");
    await run("mv", [rig.machineFolder("a"), join(rig.scratch, "moved")]);
    await rig.cloud.remove(ref);
    expect(await copiesOfMachine()).toBe(0);
  });

  test("a released machine runs on through parking and clearing", async () => {
    const ref = await rig.boot("a");
    await rig.cloud.release(ref);
    await parkLocalCloud(rig.settings);
    await rig.cloud.removeShared({ controller: "c" });
    expect(await copiesOfMachine()).toBe(1);
  });
});

describe("refusals", () => {
  beforeEach(() => {
    rig = new LocalRig("processes");
  });
  afterEach(async () => {
    vi.unstubAllEnvs();
    await rig.tearDown();
  });

  test.each([
    { name: "../escape", change: {}, message: "cannot name a local machine" },
    { name: "a", change: { constraints: { arch: "sparc" } }, message: "not sparc" },
    { name: "a", change: { zone: "north" }, message: 'no zone "north"' },
  ])("create: $message", async ({ name, change, message }) => {
    const refusal = { code: "cloud-refused", message: expect.stringContaining(message) };
    await expect(rig.cloud.create({ ...rig.spec(name), ...change })).rejects.toMatchObject(refusal);
    expect(existsSync(rig.machineFolder(name))).toBe(false);
  });

  test("a name that is taken is refused, unless the very same request took it", async () => {
    const ref = await rig.create("a");
    expect(await rig.create("a")).toEqual(ref);
    const rival = { ...rig.spec("a"), mark: { ...ref.mark, attempt: "2" } };
    await expect(rig.cloud.create(rival)).rejects.toMatchObject({ code: "cloud-refused" });
  });

  test("a huge range is refused with the limit", async () => {
    const publishing = rig.cloud.publish(await rig.create("a"), [{ protocol: "udp", from: 1, to: 65_535 }], []);
    await expect(publishing).rejects.toMatchObject({ code: "cloud-refused", hint: expect.stringContaining("128") });
  });

  test("a machine of a newer format is unknown, and blocks the clearing", async () => {
    await rig.create("a");
    writeFileSync(join(rig.machineFolder("a"), "machine.json"), '{"version":2}');
    expect(await rig.states()).toEqual({ a: "unknown" });
    const leftovers = { code: "leftovers", detail: expect.stringContaining("format 2") };
    await expect(rig.cloud.removeShared({ controller: "c" })).rejects.toMatchObject(leftovers);
  });

  test.each([
    { type: "locl", change: {}, message: 'cloud type "locl" not found' },
    { type: "local", change: { version: "2" }, message: "format 2" },
    { type: "local", change: { folder: "here" }, message: '"folder" must be an absolute path' },
    { type: "local", change: { isolation: "vm" }, message: '"isolation" must be' },
    { type: "local", change: { image: "/image.tar", base: "" }, message: '"base" must be' },
    { type: "local", change: { hide: "/home" }, message: '"hide" must be a JSON list' },
  ])("open: $message", ({ type, change, message }) => {
    const settings = { ...rig.settings, ...change };
    expect(() => openCloud({ name: "local", type, settings, credential: null })).toThrow(message);
  });

  test("GRIGRI_LOCAL_ISOLATION forces processes, and takes no other value", async () => {
    vi.stubEnv("GRIGRI_LOCAL_ISOLATION", "processes");
    const { probe, checks } = await checkLocal(rig.scratch);
    expect(probe.isolation).toBe("processes");
    expect(checks.map(({ message }) => message).join()).toMatch(/apt or systemctl.*GRIGRI_LOCAL_ISOLATION/);
    vi.stubEnv("GRIGRI_LOCAL_ISOLATION", "process");
    await expect(probeLocal()).rejects.toMatchObject({ code: "invalid" });
  });

  test.runIf(process.platform === "linux").each([
    ["/no/such/image", "does not exist"],
    ["/dev/null", "neither a file nor a folder"],
  ])("GRIGRI_LOCAL_IMAGE cannot be %s", async (path, message) => {
    vi.stubEnv("GRIGRI_LOCAL_ISOLATION", "").stubEnv("GRIGRI_LOCAL_IMAGE", path);
    await expect(probeLocal()).rejects.toMatchObject({ code: "invalid", message: expect.stringContaining(message) });
  });
});
