/** The owner's side of `enable-ha`. A member here is only a row, which appears once it has been installed. */
import { expect, test } from "vitest";
import { GrigriError } from "../../src/base/errors.ts";
import { type Story, tell } from "./story.ts";

async function onPostgres({ site, ask }: Story) {
  const peer = (name) => ({ id: `id-${name}`, name, addresses: [], release: { version: "1", id: "1" }, silentMs: 0 });
  const state = { peers: [peer("0")], canSettle: true };
  const cluster = {
    self: "id-0",
    database: "postgres://db/state",
    peers: () => state.peers,
    onMove() {},
    async retire(id) {
      state.peers = state.peers.filter((each) => each.id !== id);
    },
    kit({ mark }) {
      state.peers.push(peer(mark.machine));
      return { home: "", service: "", files: [] };
    },
  };
  const settle = async () => {
    if (!state.canSettle) throw new GrigriError("cloud-refused", "no proxy devices");
    return { addresses: [], settings: {} };
  };
  site.ownPorts = (process) => ({ cluster, openCloud: () => ({ ...site.cloud.from(process), hosting: { settle } }) });
  site.running.process.crash();
  await site.scheduler.sleep(10_000);
  const rolesLater = async () => {
    await site.scheduler.sleep(120_000);
    return (await ask("members")).map(({ name, role }) => `${name} ${role}`);
  };
  return { state, rolesLater };
}

test("a controller on SQLite refuses, and names the way forward", () =>
  tell(async ({ ask }) => {
    await expect(ask("enable-ha", { count: 3 })).rejects.toMatchObject({
      hint: expect.stringContaining("move-database"),
    });
    expect(await ask("members")).toEqual([]);
  }));

test("members get the controller's mark and baseline, and a lost one is replaced", () =>
  tell(async (story) => {
    const { site, ask } = story;
    const { state, rolesLater } = await onPostgres(story);
    const remove = (machines, rest = {}) => ask("remove-machine", { model: "controller", machines, ...rest });
    await expect(ask("enable-ha", { count: 3, to: ["lxd:0"] })).rejects.toThrow("needs an instance");
    await expect(ask("enable-ha", { count: 2, to: ["zone=a", "zone=b"] })).rejects.toThrow("2 places for 1 new member");

    state.canSettle = false;
    await ask("enable-ha", { count: 3 });
    expect(await rolesLater()).toEqual(["0 owner", "1 joining", "2 joining"]);
    expect((await ask("members"))[1]).toMatchObject({ stuck: true, reason: "no proxy devices" });
    await expect(remove(["0"])).rejects.toThrow("runs the controller");
    state.canSettle = true;
    expect(await rolesLater()).toEqual(["0 owner", "1 standby", "2 standby"]);
    expect((await ask("enable-ha", { count: 3 })).changes).toEqual([]);
    await expect(ask("enable-ha", { count: 1 })).rejects.toThrow("already has 3");
    const instances = [...site.cloud.instances.values()];
    expect(instances.map(({ mark }) => mark.role)).toEqual(Array(3).fill("controller"));
    const groups = instances.map(({ name }) => [...site.cloud.firewall.ports.get(name).groups.keys()]);
    expect(groups).toEqual(Array(3).fill([expect.any(String)]));
    expect(new Set(groups.flat()).size).toBe(1);

    state.peers.find(({ name }) => name === "1").silentMs = 60_000;
    expect((await ask("doctor")).findings).toMatchObject([{ subject: "member 1" }]);
    await expect(remove(["0", "2"])).rejects.toThrow("runs the controller");
    await expect(remove(["1"], { keepInstance: true })).rejects.toThrow("holds the controller's keys");
    await remove(["1"]);
    await ask("enable-ha", { count: 3 });
    expect(await rolesLater()).toEqual(["0 owner", "2 standby", "3 standby"]);
    expect([state.peers.length, site.cloud.instances.size]).toEqual([3, 3]);
  }));

test("a teardown takes a member that is still on its way, and leaves the others to the sweep", () =>
  tell(async (story) => {
    const { site, ask } = story;
    const { rolesLater } = await onPostgres(story);
    await ask("enable-ha", { count: 2 });
    await rolesLater();
    await ask("enable-ha", { count: 3 });
    await ask("destroy-controller", { destroyAllModels: true });
    expect(await site.watch("watch-removal", {}, 600_000)).toMatchObject({ done: true });
    expect([...site.cloud.instances.values()].map(({ mark }) => mark.machine)).toEqual(["0", "1"]);
    expect((await site.sweep("destroy")).leftovers).toEqual([]);
    expect(site.cloud.instances.size).toBe(0);
  }));
