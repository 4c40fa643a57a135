/** A controller of several instances, with PostgreSQL on the lab's bridge. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { lab } from "./lab.ts";
import { allActive, containers, deleteByHand, goesActive, labBase, patiently, Scene } from "./lxd-scene.ts";
import { PostgresServer } from "./postgres-server.ts";

let scene: Scene;
let server: PostgresServer;

beforeAll(async () => {
  scene = await Scene.open();
  server = await PostgresServer.start({ addresses: [(await lab.env()).LXD_LAB_GATEWAY] });
});
afterAll(() => scene.close().finally(() => server?.destroy()));

test("enable-ha adds machines, one takes over from a deleted first, and a teardown leaves nothing", async () => {
  const url = await server.createDatabase((await lab.env()).LXD_LAB_GATEWAY);
  await scene.run(
    "bootstrap",
    "localhost",
    "home",
    ...labBase,
    "--config",
    scene.write("config.yaml", `database-url: ${url}`),
  );
  // Its agent is seeded with the first member's address alone.
  const model = await scene.addModel("kept");
  await model.deployRecorder("app", goesActive);
  const roles = async () => {
    const { home } = await scene.json("show-controller");
    return Object.entries(home.members).map(([name, { role }]) => `${name} ${role}`);
  };
  expect((await scene.attempt(["remove-machine", "-m", "controller", "0", "--no-prompt"])).stderr).toContain(
    "runs the controller",
  );
  await scene.run("enable-ha");
  expect(await roles()).toEqual(["0 owner", "1 standby", "2 standby"]);
  await allActive(model, 1);
  const members = (await containers()).filter(({ mark }) => mark?.role === "controller");
  expect(members.map(({ config }) => config["user.grigri.note"])).toEqual(
    Array(3).fill(expect.stringContaining("places")),
  );

  await deleteByHand(members[0].name);
  await expect.poll(async () => (await roles()).join(), patiently).toMatch(/^0 lost.*owner/);
  await model.settle("config", "app", "script=on config-changed status-set active served");
  expect((await model.unit("app/0"))["workload-status"].message).toBe("served");
  // The new owner reaches LXD too.
  await scene.run("remove-machine", "-m", "controller", "0", "--no-prompt");
  await expect.poll(roles, patiently).toHaveLength(2);

  await scene.run("destroy-controller", "home", "--destroy-all-models", "--no-prompt");
  expect(await containers()).toEqual([]);
  expect(await server.sql(url, "SELECT FROM pg_namespace WHERE nspname = 'grigri'")).toEqual([]);
});
