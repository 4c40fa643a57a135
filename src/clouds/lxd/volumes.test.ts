/** What takes a cluster of several members, or a newer LXD than the lab's. */
import { expect, test } from "vitest";
import { LxdCloud } from "./lxd-cloud.ts";
import { failure, serverRecord, standIn, started, sync } from "./stand-in.fixture.ts";

const mark = { version: 1, controller: "c", model: "m", storage: "data/0", name: "grigri-data-0" } as const;
const instanceMark = { version: 1, controller: "c", model: "m", machine: "0", attempt: "a", name: "grigri-0" } as const;
const custom = "/1.0/storage-pools/default/volumes/custom";

function record(location, rest = {}) {
  const config = { "user.grigri.mark": JSON.stringify(mark), "user.grigri.home": "default/default@north", size: "1GB" };
  return { name: mark.name, config, used_by: null, location, ...rest };
}

async function cluster(routes) {
  const server = await standIn({
    "GET /1.0": serverRecord({ server_clustered: true }),
    "GET /1.0/storage-pools": sync([{ name: "default", status: "Created" }]),
    ...routes,
  });
  const cloud = new LxdCloud({ name: "test", type: "lxd", settings: { endpoint: server.endpoint }, credential: null });
  return { ...server, volumes: cloud.volumes };
}

test.each([
  { name: "a pool of each member's own", location: "north", id: "default/grigri-data-0@north" },
  { name: "a pool that they share", location: "", id: "default/grigri-data-0" },
])("a volume is made on its instance's member, in $name", async ({ location, id }) => {
  const { volumes, asked } = await cluster({
    [`POST ${custom}`]: started("op"),
    "GET /1.0/operations/op/wait": sync({ id: "op", status_code: 200 }),
    [`GET ${custom}/${mark.name}`]: sync(record(location)),
  });
  const spec = { mark, kind: "filesystem", size: 64, attributes: {}, zone: "north", settings: {} } as const;
  expect(await volumes.create(spec)).toEqual({ id });
  const { query, body } = asked.find(({ call }) => call.startsWith("POST"));
  expect([query.get("target"), JSON.parse(body).config]).toEqual(["north", { ...record("").config, size: "64MiB" }]);
});

test("a copy on another member is told apart, as is a user in another project", async () => {
  const used_by = ["/1.0/instances/grigri-0", "/1.0/instances/grigri-0?project=other"];
  const { volumes } = await cluster({ [`GET ${custom}`]: sync([record("north", { used_by }), record("south")]) });
  expect(await volumes.list("c")).toMatchObject([
    { mark, size: 954, attachedTo: ["grigri-0", used_by[1]] },
    { id: "default/grigri-data-0@south", mark: { name: "grigri-data-0 (default/default@north)" } },
  ]);
});

test("a volume is not attached across members", async () => {
  const config = { "user.grigri.mark": JSON.stringify(instanceMark) };
  const { volumes } = await cluster({
    [`GET ${custom}/${mark.name}`]: sync(record("north")),
    "GET /1.0/instances/grigri-0": sync({ name: "grigri-0", config, location: "south" }),
  });
  const ref = { mark, id: "default/grigri-data-0@north" };
  await expect(
    volumes.attach(ref, { mark: instanceMark, id: null }, { location: "/srv", readOnly: false }),
  ).rejects.toMatchObject({ code: "cloud-refused", hint: expect.stringContaining("zone=north") });
});

test("a pool that cannot be read fails the whole list", async () => {
  const { volumes } = await cluster({ [`GET ${custom}`]: failure(503, "pool is unavailable") });
  await expect(volumes.list("c")).rejects.toMatchObject({ detail: "pool is unavailable" });
});
