/** Bundles as desired state: the real client and controller, on the simulated cloud. */
import { expect, test } from "vitest";
import { applyBundle, diffBundle } from "../../src/client/bundles.ts";
import { rejectionOf, zipOf } from "../support/charm-fixtures.ts";
import { openDesk, summary, topology, withSpaces } from "./bundle-desk.ts";
import { addHost } from "./story.ts";

const prune = { prune: true };
const bundleOf = (applications, rest = "") =>
  `applications:\n${Object.entries(applications)
    .map(([name, body]) => `  ${name}: { ${body.includes("charm:") ? "" : "charm: ./app, "}${body} }\n`)
    .join("")}${rest}`;

test("a plan names everything that will be made, and changes and uploads nothing", async () => {
  const desk = await openDesk();
  const bundle = bundleOf(
    {
      log: "charm: ./sub",
      db: "num_units: 2, to: [3, 'lxd:3'], options: { port: 5432, motd: hello }",
      web: "num_units: 4, to: ['lxd:db', db, 'lxd:new', new], expose: true",
    },
    "machines: { 3: { constraints: mem=1G, annotations: { rack: a } } }\nrelations: [[web:in, db], [log, db]]",
  );
  await desk.settle("controller");
  const { commits } = desk.site.disk;
  const plan = await desk.plan(bundle);
  expect([desk.site.disk.commits, desk.uploads, desk.model().counters.keys()]).toEqual([commits, [], []]);
  expect(summary(plan)).toEqual([
    "+application db option.port=5432",
    "+application web exposure=0.0.0.0/0,::/0",
    "+application log",
    "+machine 0 constraints=mem=1024M annotation.rack=a",
    "+unit db/0 machine=0",
    "+machine 0/lxd/0",
    "+unit db/1 machine=0/lxd/0",
    "+machine 0/lxd/1",
    "+unit web/0 machine=0/lxd/1",
    "+unit web/1 machine=0/lxd/0",
    "+machine 1",
    "+machine 1/lxd/0",
    "+unit web/2 machine=1/lxd/0",
    "+machine 2",
    "+unit web/3 machine=2",
    "+relation web:in db:out",
    "+relation log:host db:juju-info",
  ]);
  expect(await desk.apply(bundle)).toEqual(plan);
  expect(topology(desk.model())).toMatchObject({ "web/1": "0/lxd/0", "log of db/0": "0", "log of db/1": "0/lxd/0" });
});

test("new units join the machines that the model's units show to be the bundle's", async () => {
  const desk = await openDesk();
  await desk.call("add-machine", { count: 1 });
  const machines = "machines: { 0: , 1: }";
  const pair = { db: "num_units: 1, to: [1]", web: "num_units: 2, to: [0, 1]" };
  await desk.apply(bundleOf(pair, machines));
  await desk.call("remove-unit", { units: ["web/0"] });
  const more = { ...pair, cache: "num_units: 3, to: ['lxd:1', web/1, 0]" };
  await desk.apply(bundleOf(more, machines));
  expect(topology(desk.model())).toEqual({
    ...{ "db/0": "2", "web/1": "2", "cache/0": "2/lxd/0", "cache/1": "2" },
    ...{ "web/2": "3", "cache/2": "3" },
  });

  const moved = await desk.plan(bundleOf({ ...more, db: "num_units: 1, to: ['lxd:0']" }, machines), prune);
  expect(summary(moved)).toEqual(["-machine 0"]);
  expect(moved.warnings).toEqual([expect.stringContaining("db/0 stays on machine 2")]);
});

test("--map-machines puts the bundle's machines on the model's", async () => {
  const desk = await openDesk();
  await desk.call("add-machine", { count: 3, base: "ubuntu@22.04" });
  const bundle = bundleOf({ db: "num_units: 4, to: [0, 'lxd:1', 2, 7]" }, "machines: { 0: , 1: , 2: , 7: }");
  const map = (pairs) => ({ machines: { existing: true, pairs } });
  expect(await rejectionOf(desk.plan(bundle, map({ 0: "9" })))).toContain('machine "9" not found');
  expect(await rejectionOf(desk.plan(bundle, map({ 9: "0" })))).toContain("which the bundle does not list");
  await desk.apply(bundle, map({ 0: "2" }));
  expect(topology(desk.model())).toEqual({ "db/0": "2", "db/1": "1/lxd/0", "db/2": "3", "db/3": "4" });
  expect(desk.model().applications.need("db").base).toBe("ubuntu@22.04");
  expect(summary(await desk.plan(bundle))).toEqual([]);
});

test("changed settings are applied, and those left out stay until they are pruned", async () => {
  const desk = await openDesk(withSpaces);
  const plain = bundleOf({ db: "num_units: 1" });
  await desk.apply(plain);
  desk.write("seed", "one");
  const rich = bundleOf({
    db: `num_units: 1, options: { port: 81 }, constraints: mem=2G, bindings: { out: storage }, storage: { data: 2G },
      expose: true, trust: true, annotations: { x: 1 }, resources: { seed: ./seed }`,
  });
  expect(await rejectionOf(desk.apply(rich))).toContain("add --trust");
  expect(summary(await desk.apply(rich, { trust: true }))).toEqual([
    "~application db constraints=mem=2048M option.port=81 binding.out=storage storage.data=sim,1,2048M " +
      "exposure=0.0.0.0/0,::/0 trust=true annotation.x=1 resource.seed=file 7692c3ad3540",
  ]);
  await desk.call("expose", { application: "db", endpoints: [], cidrs: ["10.0.0.0/8"] });
  expect(await desk.plan(rich)).toMatchObject({ changes: [], prunable: 1 });
  expect(await desk.plan(plain)).toMatchObject({ changes: [], prunable: 6 });

  await desk.apply(plain, prune);
  const { config, constraints, bindings, exposed, exposure, trusted, annotations } = desk
    .model()
    .applications.need("db");
  expect([config, constraints, bindings, exposed, exposure, trusted, annotations]).toEqual([
    {},
    "",
    {},
    false,
    {},
    false,
    {},
  ]);
});

test("a local charm whose files changed is refreshed, and another charm under the same name is refused", async () => {
  const desk = await openDesk();
  await desk.apply(bundleOf({ db: "num_units: 1, options: { port: 81, debug: true }" }));
  desk.write("app/config.yaml", "options: { port: { type: string } }");
  const plan = await desk.apply(bundleOf({ db: "num_units: 1, options: { port: http }" }));
  expect(summary(plan)).toEqual([expect.stringMatching(/^~application db charm=local app \w{12} option.port=http$/)]);
  expect(plan.warnings).toEqual([expect.stringContaining('"debug" is dropped')]);
  const { charm, config } = desk.model().applications.need("db");
  expect([desk.model().units.need("db/0").told.charm, config]).toEqual([charm, { port: "http" }]);
  expect(await rejectionOf(desk.plan(bundleOf({ db: "charm: ./sub" })))).toContain('already exists, with charm "app"');
  expect(await rejectionOf(desk.plan(bundleOf({ db: "charm: 'local:app-0'" })))).toContain("the model has local:app-1");
});

test("pruning removes what the bundle lacks, and keeps volumes unless it is told otherwise", async () => {
  const desk = await openDesk();
  const db = (units) => `num_units: ${units}, storage: { data: sim }`;
  const web = "num_units: 1, to: ['lxd:new'], storage: { data: rootfs }";
  await desk.apply(bundleOf({ db: db(3), web, log: "charm: ./sub" }, "relations: [[web:in, db], [log, web]]"));
  const plan = await desk.apply(bundleOf({ db: db(2), log: "charm: ./sub" }), prune);
  expect(summary(plan)).toEqual([
    "-relation web:in db:out",
    "-relation log:host web:juju-info",
    "-unit log/0",
    "-unit db/2",
    "-unit web/0",
    "-storage data/3",
    "-application web",
    "-machine 3/lxd/0",
    "-machine 2",
    "-machine 3",
  ]);
  expect(plan.warnings).toEqual(["storage data/2 of db/2 is detached and kept"]);
  const { machines, storage, applications } = desk.model();
  expect([applications.keys(), machines.keys(), topology(desk.model())]).toEqual([
    ["db", "log"],
    ["0", "1"],
    { "db/0": "0", "db/1": "1" },
  ]);
  await desk.apply(bundleOf({ db: db(1) }), { ...prune, destroyStorage: true });
  expect(storage.keys()).toEqual(["data/0", "data/2"]);
});

test("a plan that the model has overtaken, or a bundle with one bad part, changes nothing", async () => {
  const desk = await openDesk();
  const one = bundleOf({ db: "num_units: 1, options: { port: 1 }" });
  await desk.apply(bundleOf({ db: "num_units: 2" }));
  const { id } = await desk.plan(one, prune);
  await desk.call("add-unit", { application: "db" });
  expect(await rejectionOf(applyBundle(desk.connection, await desk.prepare(one, prune), id))).toContain(
    "plan has changed",
  );

  const bad = await desk.prepare(
    `${one}  web: { charm: ./app, num_units: 2, to: [0] }\nmachines: { 0: { constraints: zones=z } }`,
  );
  expect(await rejectionOf(applyBundle(desk.connection, bad))).toMatch(
    /^\S.*bundle.yaml:4:13 cloud "sim" has no zone "z"[^\n]*$/,
  );
  const { applications, units } = desk.model();
  expect([applications.all().map(({ config }) => config), units.all().map(({ life }) => life)]).toEqual([
    [{}],
    ["alive", "alive", "alive"],
  ]);
});

test.each([
  { name: "saas", text: `${bundleOf({ db: "" })}saas: { far: { url: m.db } }`, told: '"saas"' },
  {
    name: "offers",
    text: `${bundleOf({ db: "" })}---\napplications: { db: { offers: { db: { endpoints: [out] } } } }`,
    told: '"offers"',
  },
  { name: "Kubernetes", text: `bundle: kubernetes\n${bundleOf({ db: "" })}`, told: "Kubernetes" },
])("$name is refused by name", async ({ text, told }) => {
  const desk = await openDesk();
  expect(await rejectionOf(desk.apply(text))).toContain(told);
  expect([desk.uploads, desk.model().applications.size]).toEqual([[], 0]);
});

test("store charms follow their channel or stay on their revision, and a plan downloads nothing", async () => {
  const desk = await openDesk();
  const hub = await desk.openHub();
  const files = { "metadata.yaml": "name: pg\nresources: { seed: { type: file, filename: seed } }" };
  const publish = (channel, seed) => hub.publish({ name: "pg", files, channels: [channel], resources: { seed } });
  await publish("latest/stable", "one");
  const bundle = (fields = "") => bundleOf({ db: `charm: pg, num_units: 1, ${fields}` });
  await desk.plan(bundle());
  expect([hub.count("download"), desk.uploads]).toEqual([0, []]);
  expect(summary(await desk.apply(bundle()))[0]).toBe("+application db channel=latest/stable resource.seed=revision 1");

  await publish("latest/stable", "two");
  await publish("latest/edge", "three");
  const asked = hub.requests.length;
  expect(summary(await desk.plan((await desk.export()).text))).toEqual([]);
  expect(hub.requests.length).toBe(asked);
  const applied = async (fields) => summary(await desk.apply(bundle(fields))).join();
  expect(await applied()).toBe("~application db charm=pg revision 2 resource.seed=revision 2");
  expect(await applied("channel: edge, resources: { seed: 1 }")).toBe(
    "~application db charm=pg revision 3 channel=latest/edge resource.seed=revision 1",
  );
  expect(await applied()).toBe("");
  expect(await applied("channel: beta, revision: 3")).toBe("~application db channel=latest/beta");
  expect(await rejectionOf(desk.plan(bundle("channel: 9/edge")))).toMatch(/bundle.yaml:2:\d+ "pg" has no release/);
});

test("a store subordinate gets the release for its principal's base", async () => {
  const desk = await openDesk();
  const hub = await desk.openHub();
  const metadata = "name: log\nsubordinate: true\nrequires: { host: { interface: juju-info, scope: container } }";
  for (const base of ["ubuntu@22.04", "debian@12"])
    await hub.publish({ name: "log", files: { "metadata.yaml": metadata }, bases: [base] });
  await desk.apply(bundleOf({ log: "charm: log", db: "num_units: 1, base: ubuntu@22.04" }, "relations: [[log, db]]"));
  expect(desk.model().applications.need("log")).toMatchObject({ base: "ubuntu@22.04", origin: { revision: 1 } });
});

test("diff-bundle has Juju's shape, and needs no store", async () => {
  const desk = await openDesk();
  const deployed = {
    db: "num_units: 1, options: { port: 81 }, annotations: { x: 1 }",
    web: "num_units: 1, expose: true",
    old: "num_units: 1",
  };
  const diff = async (text, annotations = false) =>
    (await diffBundle(desk.connection, desk.write("other.yaml", text), { model: "m", annotations })).diff;
  const text = bundleOf(deployed, "relations: [[web:in, db]]");
  await desk.apply(text);
  expect(await diff(text, true)).toEqual({});
  const other = bundleOf(
    {
      db: "num_units: 2, options: { debug: true }, constraints: mem=1G",
      web: "charm: nginx, channel: edge, num_units: 1",
      fresh: "num_units: 1, to: [8]",
    },
    "machines: { 8: }\nrelations: [[web:out, db:in]]",
  );
  expect(await diff(other, true)).toEqual({
    applications: {
      db: {
        num_units: { bundle: 2, model: 1 },
        options: { debug: { bundle: true, model: false }, port: { bundle: null, model: 81 } },
        annotations: { x: { bundle: "", model: "1" } },
        constraints: { bundle: "mem=1024M", model: "" },
      },
      fresh: { missing: "model" },
      old: { missing: "bundle" },
      web: {
        charm: { bundle: "nginx", model: "local:app-0" },
        channel: { bundle: "edge", model: "" },
        expose: { bundle: false, model: true },
        exposed_endpoints: { "": { bundle: null, model: { expose_to_cidrs: ["0.0.0.0/0", "::/0"] } } },
      },
    },
    machines: { 2: { missing: "bundle" }, 8: { missing: "model" } },
    relations: { "bundle-additions": [["db:in", "web:out"]], "model-additions": [["db:out", "web:in"]] },
  });
});

test("an export warns of what a bundle cannot say", async () => {
  const desk = await openDesk();
  await expect(desk.export()).rejects.toThrow("nothing to export");
  desk.write("seed", "one");
  await desk.apply(bundleOf({ db: "num_units: 1, resources: { seed: ./seed }" }));
  await desk.call("set-config", { application: "db", set: { motd: "include-file://seed" }, reset: [] });
  await desk.call("add-machine");
  await desk.call("refresh", {
    application: "db",
    charm: desk.model().applications.need("db").charm,
    base: "ubuntu@22.04",
  });
  const { text, warnings } = await desk.export();
  expect(warnings).toEqual(
    [/base of "db"/, /resource "seed"/, /"motd"/, /left out: 1$/].map((each) => expect.stringMatching(each)),
  );
  expect(await desk.plan(text)).toMatchObject({ changes: [], prunable: 2 });
});

test("on a cloud that makes no machines, a bundle takes free hosts, and pruning leaves them", async () => {
  const desk = await openDesk({ machines: "given" });
  const { site } = desk;
  const ask = (name, params) => site.call(name, { model: "m", ...params });
  for (const host of ["root@a", "root@b", "root@c"]) await site.scheduler.run(addHost({ site, ask }, host));
  const bundle = (units) => bundleOf({ db: `num_units: ${units}` });
  expect(await rejectionOf(desk.plan(bundle(4)))).toContain("no free host");
  expect(summary(await desk.apply(bundle(2), prune))).toEqual([
    "+application db",
    "+unit db/0 machine=0",
    "+unit db/1 machine=1",
  ]);
  expect(summary(await desk.apply(bundle(1), prune))).toEqual(["-unit db/1"]);
  expect(desk.model().machines.keys()).toEqual(["0", "1", "2"]);
});

test("an endpoint with a limit changes partners in one apply, and its charm never sees both", async () => {
  const desk = await openDesk();
  desk.write("sub/metadata.yaml", "name: one\nrequires: { in: { interface: pipe, limit: 1 } }");
  const applications = { web: "charm: ./sub, num_units: 1", old: "num_units: 1", next: "num_units: 1" };
  await desk.apply(bundleOf(applications, "relations: [[web, old]]"));
  const swapped = bundleOf(applications, "relations: [[web, next]]");
  expect(await rejectionOf(desk.plan(swapped))).toContain("web:in takes only 1");
  const seen = [];
  desk.site.script = async ({ unit, hook }, host) => {
    if (unit !== "web/0") return;
    const { stdout } = await host.tool("relation-ids", ["in"], {});
    seen.push(`${hook.kind} ${stdout}`.trim());
  };
  expect(summary(await desk.apply(swapped, prune))).toEqual(["-relation web:in old:out", "+relation web:in next:out"]);
  expect(seen.slice(0, 3)).toEqual([
    expect.stringMatching(/^relation-departed in:\d+$/),
    "relation-broken",
    expect.stringMatching(/^relation-created in:\d+$/),
  ]);
});

test("a zipped bundle brings its own charm and resource", async () => {
  const desk = await openDesk();
  const zip = await zipOf([
    ["bundle.yaml", bundleOf({ db: "resources: { seed: ./data/seed }" })],
    ["app/metadata.yaml", "name: app\nresources: { seed: { type: file, filename: seed } }"],
    ["data/seed", "12345"],
  ]);
  await desk.apply(desk.write("b.zip", zip));
  const [{ content }] = desk.model().resources.all();
  expect([content.size, desk.site.resources.get(content.sha256)]).toEqual([5, 5]);
});

test("an export with series still plans no changes", async () => {
  const desk = await openDesk();
  await desk.apply(bundleOf({ db: "num_units: 1, base: ubuntu@24.04" }));
  const { text } = await desk.export({ series: true });
  expect([text.match(/series: .*/g), summary(await desk.plan(text))]).toEqual([["series: noble", "series: noble"], []]);
});

test("a switch to another's charm of the same name needs consent, and takes that charm's resources", async () => {
  const desk = await openDesk({ isolated: false });
  const hub = await desk.openHub();
  const files = { "metadata.yaml": "name: pg\nresources: { seed: { type: file, filename: seed } }" };
  await hub.publish({ name: "pg", files, resources: { seed: "one" } });
  await hub.publish({ name: "fork", files: { ...files, extra: "" }, resources: { seed: "another" } });
  const bundle = (charm) => bundleOf({ db: `charm: ${charm}, resources: { seed: 1 }` });
  const consent = { allowUnisolated: true };
  await desk.apply(bundle("pg"), consent);
  expect(await rejectionOf(desk.apply(bundle("fork")))).toContain("would run as you");
  await desk.apply(bundle("fork"), consent);
  expect(desk.model().resources.all()).toMatchObject([{ content: { size: "another".length } }]);

  desk.write("app/metadata.yaml", "name: pg");
  expect(summary(await desk.plan(bundleOf({ db: "" })))).toEqual([expect.stringContaining("resource.seed=null")]);
});
