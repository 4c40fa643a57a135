import { posix } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { charmOf, refusalOf, seeded } from "../../test/support/charm-fixtures.ts";
import { checkBundle } from "./bundle-check.ts";
import { parseBundle } from "./bundle-file.ts";
import { resolvePlacements } from "./bundle-placement.ts";
import { Findings } from "./findings.ts";

const charms = new Map([
  [
    "/web",
    charmOf("name: web\nrequires: {db: {interface: sql, limit: 1}}\nstorage: {data: {type: filesystem}}", {
      "config.yaml": "options: {port: {type: int}, v: {}}",
    }),
  ],
  ["/db", charmOf("name: db\nprovides: {db: sql}\nseries: [jammy]")],
  ["/spy", charmOf("name: spy\nsubordinate: true\nrequires: {host: {interface: juju-info, scope: container}}")],
]);

/** The first text is the bundle, and the others are overlays. */
function read(texts, target?) {
  const sources = new Map([texts].flat().map((text, i) => [i === 0 ? "b" : `o${i}`, text]));
  const files = {
    resolve: (_from, path) => posix.resolve("/", path),
    exists: (path) => charms.has(path) || path === "/r.tar",
    text: (path) => sources.get(path),
    base64: () => "A".repeat(5e6),
  };
  const findings = new Findings();
  const bundle = parseBundle([...sources.keys()], files, findings)?.bundle;
  if (bundle) findings.problems.push(...checkBundle(bundle, charms, target));
  findings.settle("cannot deploy");
  return { ...bundle, warnings: findings.warnings };
}
const meaning = (texts) => JSON.parse(JSON.stringify(read(texts), (key, value) => (key === "at" ? undefined : value)));
const web = (rest = "") => `applications:\n  web: {charm: ./web, ${rest}}\n`;
const pair = (rest = "") => `${web(rest)}  db: {charm: ./db, num_units: 2}\n`;
const exposing = (endpoints, rest = "") => [web(rest), `applications: {web: {exposed-endpoints: ${endpoints}}}`];

test("reads storage, trust and an overlay's exposed endpoints", () => {
  const texts = exposing(
    "{'': {}, db: {expose-to-cidrs: [10.1.2.3/8, '2001:DB8::/32']}}",
    "trust: yes, storage: {data: 'loop,2G'}",
  );
  expect(meaning(texts)).toMatchObject({
    applications: [
      { trust: true, storage: { data: "loop,2G" }, exposedEndpoints: { "": [], db: ["10.0.0.0/8", "2001:db8::/32"] } },
    ],
    warnings: [],
  });
});

test("warns of a store with no directive, whose data would not outlive its unit", () => {
  expect(read(web("storage: {data: }")).warnings).toEqual([expect.stringContaining('"data" has no directive')]);
});

test("normalises a bundle", () => {
  const text = `${pair("scale: '2', to: 0, expose: yes, constraints: mem=1G, options: {v: 1.30, port: }")}series: jammy
machines: {0: }
relations: [[web, "db:db"]]`;
  const common = { base: "ubuntu@22.04", units: 2 };
  expect(meaning(text)).toEqual({
    applications: [
      {
        ...common,
        name: "web",
        charm: "/web",
        to: [{ target: { kind: "machine", id: "0" } }],
        constraints: "mem=1024M",
        options: [{ name: "v", value: "1.30" }],
        expose: true,
      },
      { ...common, name: "db", charm: "/db", to: [], constraints: "", options: [], expose: false },
    ],
    machines: [{ id: "0", base: "ubuntu@22.04", constraints: "" }],
    relations: [{ ends: ["web", "db:db"] }],
    warnings: [expect.stringContaining('"port" has no value')],
  });
});

const store = (charm) => `applications: {a: {charm: "${charm}"}}`;
const two = `${web()}  b: {charm: ./web}\n  db: {charm: ./db}\n`;

test.each([
  ["services", "services: {web: {charm: local:web}}", web()],
  ["ch: URLs", store("ch:amd64/jammy/thing"), `${store("thing")}\nseries: jammy`],
  [
    "a deployer file's defaults",
    "a: {services: {web: {to: 'lxc:0'}, db: {to: web=0}}}",
    "applications: {web: {charm: web, scale: 1, to: ['lxd:0']}, db: {charm: db, scale: 1, to: web/0}}\nmachines: {0: }",
  ],
  [
    "an overlay's empty keys",
    [`${web("scale: 1, to: 0")}machines: {0: }`, "machines:\nrelations:"],
    `${web("scale: 1, to: 0")}machines: {0: }`,
  ],
  ["one-to-many relations", `${two}relations: [[db, [web, b]]]`, `${two}relations: [[db, web], [db, b]]`],
  [
    "a deployer file",
    "a: {services: {web: {charm: ./web}}}\nb: {inherits: a, services: {web: {expose: true}}}",
    web("num_units: 1, expose: true"),
  ],
  ["anchors", "applications:\n  web: &w {charm: ./web}\n  b: {<<: *w}\n  db: {<<: *w, charm: ./db}", two],
  [
    "overlaid options",
    [web("options: {v: a, port: 1}"), "applications: {web: {options: {v: , port: 2}}}"],
    web("options: {port: 2}"),
  ],
  ["cleared options", `${web("options: {v: a}")}---\napplications: {web: {options: }}`, web()],
  [
    "overlaid synonyms",
    [web("num_units: 1, series: focal"), "applications: {web: {scale: 2, base: ubuntu@24.04}}"],
    web("num_units: 2, series: noble"),
  ],
  ["a removed application", [`${pair()}relations: [[web, "db:db"]]`, "applications: {db: }"], web()],
  ["a removed saas", [`${web()}saas: {db: {url: m.db}}\nrelations: [[web, db]]`, "saas: {db: }"], web()],
  [
    "added parts",
    [web(), "applications: {db: {charm: ./db, num_units: 2}}", "relations: [[web, db]]"],
    `${pair()}relations: [[web, db]]`,
  ],
  [
    "replaced machines",
    [`${web("scale: 1, to: [0]")}machines: {0: }`, "machines: {}\napplications: {web: {to: []}}"],
    web("scale: 1"),
  ],
])("reads %s", (_name, texts, plain) => {
  expect(meaning(texts)).toEqual(meaning(plain));
});

test("reads a Charm Store URL as a Charmhub name, and says so", () => {
  expect(meaning(store("cs:~me/xenial/thing-12"))).toMatchObject({
    applications: [{ charm: "me-thing", base: "ubuntu@16.04" }],
    warnings: [expect.stringContaining("the Charm Store is closed")],
  });
});

test("reads a store charm's release, resources and annotations", () => {
  const text =
    "applications: {a: {charm: b, channel: 1.30, revision: '7', resources: {x: 3, y: r.tar, z: -1}, annotations: {x: 1.0}}}";
  expect(meaning(text).applications).toMatchObject([
    { channel: "1.30", revision: 7, resources: { x: 3, y: "/r.tar" }, annotations: { x: "1.0" } },
  ]);
});

test.each(["", "# nothing\n"])("warns of the empty overlay %j", (overlay) => {
  expect(read([web(), overlay]).warnings).toEqual(["o1: the overlay is empty"]);
});

test.each([
  ["", "b the bundle is empty"],
  ["aplications: {}", /did you mean "applications".*\nb:1:1 the bundle has no applications/],
  ["applications: [web]", 'b:1:15 "applications" must be a map, not a list'],
  ["applications: {web: }", 'b:1:16 application "web" has no charm'],
  ["applications: {__proto__: {charm: ./web}}", "not a valid application name"],
  [store("charms/web"), "a path starts with ./"],
  [store("ch:web-3"), "revision: 3"],
  ["applications: {a: {charm: b, revision: 3}}", 'needs a "channel"'],
  ["applications: {a: {charm: b, channel: 14/stabel}}", "is not a channel"],
  [web("resources: {r: gone}"), 'b:2:38 resource "r" names /gone, which does not exist'],
  [web("resources: {r: 1}"), 'resource "r" not found'],
  [`${web()}saas: {db: {url: nowhere}}`, "needs an offer's URL"],
  [`${web()}saas: {db: {url: m.db}}\nrelations: [[wbe, db]]`, 'application "wbe" not found'],
  [web("offers: {o: {acl: {me: owner}}}"), /has no endpoints.*\n.*an access level must be one of/],
  [`${web()}${"---\ntags: []\n".repeat(100)}`, "over 100 documents"],
  [web("num_units: -1"), "b:2:34 the number of units must be a whole number"],
  [web("num_units: 1, scale: 1"), "keep one"],
  [web("num_units: 999999999"), "over 10000 units"],
  [web("to: [new]"), "1 placement for 0 units"],
  [web("scale: 1, to: [3]"), 'no machine "3"'],
  [web("scale: 1, to: [zone=a]"), "not a placement"],
  [web("scale: 1, to: [kvm:new]"), /KVM, which is not supported \(write "lxd:"/],
  [web("bindings: {sight: public}"), 'endpoint "sight"'],
  [pair("scale: 1, to: [bd]"), 'did you mean "db"?'],
  [pair("scale: 1, to: [db/2]"), "no unit db/2"],
  [pair("scale: 3, to: [db]"), "cannot place web/2: there is no unit db/2"],
  [web("scale: 2, to: [web/1, web/0]"), "cycle: web/0 -> web/1 -> web/0"],
  [`${web()}machines: {0: }`, 'b:3:12 no unit is placed on machine "0"'],
  [`${web()}machines: {a: }`, "not a valid machine id"],
  [`${web("scale: 1, to: 0, series: focal")}machines: {0: {series: noble}}`, "give both the same base"],
  [web("series: focal, base: ubuntu@24.04"), '"series" means ubuntu@20.04'],
  [web("base: noble"), "not a base"],
  [web("constraints: mem=lots"), "give a size"],
  [web("storage: {d: '1G,2G'}"), "has two sizes"],
  [web("options: {prot: 1}"), 'b:2:33 charm "web" has no option "prot" (did you mean "port"?)'],
  [web("options: {port: x}"), "takes an integer"],
  [web("options: {v: [1]}"), "must be a single value"],
  [web("options: {v: &i 'include-base64://f', a: *i, b: *i}"), "more than 12 MiB"],
  [`${pair()}relations: [[web]]`, "b:4:13 a relation must be a pair"],
  [`${pair()}relations: [[web, bd]]`, 'application "bd" not found'],
  [`${pair()}relations: [[web, web]]`, "to itself"],
  [`${pair()}relations: [[web, db], ["db:db", web]]`, "is repeated"],
  [`${two}relations: [[web, b]]`, "no relations found"],
  [`${pair()}  b: {charm: ./db}\nrelations: [[web, db], [web, b]]`, "web:db takes at most 1 relation"],
  ["applications: {s: {charm: ./spy, num_units: 1}}", "has units or placement"],
  [`${web()}saas: {web: {url: m.o}}`, /also a name under "saas".*\n.*"saas" is not supported/],
  [web("offers: {o: {endpoints: [db]}}"), '"offers" is not supported'],
  [web("exposed-endpoints: {'': {}}"), '"exposed-endpoints" is allowed only in an overlay'],
  [web("storage: {dta: 1G}"), 'b:2:3 charm storage "dta" not found (did you mean "data"?)'],
  [web("storage: {data: 2}"), "cannot have a count of 2 (the charm takes exactly 1)"],
  ["applications: {db: {charm: ./db, storage: {data: 1G}}}", "the charm declares none"],
  [web("trust: maybe"), '"trust" must be a boolean'],
  [exposing("{db: {expose-to-cidrs: [10.0.0.0/33]}}"), 'o1:1:65 "10.0.0.0/33" is not a network'],
  [exposing("{db: {expose-to-cidr: [10.0.0.0/8]}}"), 'unknown key "expose-to-cidr"'],
  [exposing("{db: {expose-to-cidrs: }}"), '"expose-to-cidrs" has no value'],
  [exposing("{db: }"), 'endpoint "db" has no value'],
  [exposing("{db: {expose-to-spaces: [a]}}"), '"expose-to-spaces" is not supported'],
  [exposing("{www: {}}"), 'endpoint "www" not found'],
  [exposing("{db: {}}", "expose: true"), 'cannot be combined with "expose: true"'],
  [`${web()}bundle: kubernetes`, "Kubernetes bundles are not supported"],
  ["a: {services: {}}\nb: {services: {}}", "exactly one bundle"],
  ["a: {inherits: b}\nb: {inherits: c}\nc: {inherits: b}", 'cannot inherit from "b"'],
  [[web(), "applications:\n  web: {expose: maybe}"], 'o1:2:17 "expose" must be a boolean'],
])("refuses %j", (texts, expected) => {
  expect(refusalOf(() => read(texts))).toMatch(expected);
});

test("checks bases against the cloud", () => {
  const local = { cloud: "local", bases: ["debian@12"], architecture: "amd64", force: false };
  expect(refusalOf(() => read(pair(), local))).toMatch(/^b:3:3 charm "db" supports ubuntu@22.04.*LXD[^\n]*$/);
  expect(read(pair(), { ...local, force: true }).applications).toHaveLength(2);
});

test.each(["devices: {g: gpu}", "constructor: 1", "num-units: 1"])("warns by name of %j", (entry) => {
  expect(read(web(entry)).warnings).toEqual([expect.stringMatching(`^b:2:23: .*"${entry.split(":")[0]}" is ignored`)]);
});

test.each([
  ["[]", ["new:web/0", "new:web/1", "new:web/2"]],
  ["[db, db, new]", ["new:db/0", "new:db/1", "new:web/2"]],
  ["[db/1]", ["new:db/1", "new:db/1", "new:db/1"]],
  ["[db/0, db, web/1]", ["new:db/0", "new:db/1", "new:db/1"]],
  ["[web/2, new, 7]", ["machine:7", "new:web/1", "machine:7"]],
])("places three units by %s", (to, hosts) => {
  const text = pair(`scale: 3, to: ${to}`) + (to.includes("7") ? "machines: {7: }" : "");
  expect(resolvePlacements(read(text)).hosts.get("web")).toEqual(hosts);
});

test("a unit shares the host of the unit that it names, unless they form a cycle", () => {
  const graphs = fc
    .integer({ min: 1, max: 6 })
    .chain((n) => fc.array(fc.option(fc.nat(n - 1), { freq: 2 }), { minLength: n, maxLength: n }));
  fc.assert(
    fc.property(graphs, (follows) => {
      const text = web(
        `scale: ${follows.length}, to: [${follows.map((unit) => (unit === null ? "new" : `web/${unit}`))}]`,
      );
      const roots = follows.map((_, start) => follows.reduce((unit) => follows[unit] ?? unit, start));
      if (roots.some((root) => follows[root] !== null)) expect(refusalOf(() => read(text))).toContain("cycle");
      else expect(resolvePlacements(read(text)).hosts.get("web")).toEqual(roots.map((root) => `new:web/${root}`));
    }),
    seeded,
  );
});

test("whatever a key holds, each problem has a place and a fix", () => {
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("./db", "web", "0", 1, ["web", "web"], [["web", "x"]]),
  );
  const fields = (keys) => fc.dictionary(fc.constantFrom(...keys.split(" ")), value, { maxKeys: 3 });
  const application = fields("charm num_units to options constraints base series expose storage revision offers");
  fc.assert(
    fc.property(fields("machines relations saas series services bundle"), application, (top, rest) => {
      const text = JSON.stringify({ applications: { web: { charm: "./web", ...rest } }, ...top });
      for (const line of refusalOf(() => read([text, text])).split("\n")) {
        expect(line).toMatch(/^(accepted|(b|o1):1:\d+ .*(?<!\(undefined\)))$/);
      }
    }),
    seeded,
  );
});

test("a container is on the machine that is named, on a new one, or on that of the unit that is named", () => {
  const text = `${pair('scale: 4, to: ["lxd:7", "lxc:new", "lxd:db/0", "lxd:web/1"]')}machines: {7: {}}\n`;
  expect([...resolvePlacements(read(text)).parents]).toEqual([
    ["new:web/0", "machine:7"],
    ["new:web/1", "host:web/1"],
    ["new:web/2", "new:db/0"],
    ["new:web/3", "host:web/1"],
  ]);
});
