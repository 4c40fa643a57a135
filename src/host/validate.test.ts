import { join } from "node:path";
import { expect, test } from "vitest";
import { folderOf, rejectionOf } from "../../test/support/charm-fixtures.ts";
import { readBundle } from "./bundle-source.ts";
import { validate } from "./validate.ts";

const charm = {
  "my web/charmcraft.yaml": "name: web\nrequires: {db: sql}\nconfig: {options: {port: {type: int}, tag: {default: 2}}}",
  "my web/hooks/install": "",
};

test("prints a bundle merged, in the format's own keys, with options typed by the charm or by their look", async () => {
  const folder = folderOf({
    ...charm,
    "bundle.yaml": `series: noble
services:
  web: {charm: ./my web, scale: 1, to: "lxc:0", options: {port: "80", tag: 3}}
  db: {charm: "ch:postgresql", channel: 1.30, options: {a: "5", b: 1.30, c: yes, d: "no", e: 007}}
machines: {0: {constraints: mem=1G}}`,
    "site/o.yaml":
      "applications: {web: {exposed-endpoints: {db: {expose-to-cidrs: 10.0.0.0/8}}}}\nrelations: [[web, db]]",
  });
  const base = "ubuntu@24.04";
  expect(await validate(folder, [join(folder, "site/o.yaml")])).toEqual({
    document: {
      applications: {
        web: {
          ...{ charm: "./my web", base, num_units: 1, to: ["lxd:0"], options: { port: 80, tag: "3" } },
          "exposed-endpoints": { db: { "expose-to-cidrs": ["10.0.0.0/8"] } },
        },
        db: {
          ...{ charm: "postgresql", channel: "1.30", base, num_units: 0 },
          options: { a: 5, b: "1.30", c: true, d: "no", e: "007" },
        },
      },
      machines: { 0: { base, constraints: "mem=1024M" } },
      relations: [["web", "db"]],
    },
    warnings: [],
  });
});

const a = (rest) => `applications: {a: {charm: a, ${rest}}}\n`;
const offers = { o: { endpoints: ["db"], acl: { me: "read" } } };
const spaces = { db: { "expose-to-spaces": ["lan"] } };

test.each([
  [
    '"saas"',
    `${a("")}saas: {db: {url: me/m.db}}\nrelations: [[a, db]]`,
    { saas: { db: { url: "me/m.db" } }, relations: [["a", "db"]] },
  ],
  ['"offers"', `${a("")}---\n${a(`offers: ${JSON.stringify(offers)}`)}`, { applications: { a: { offers } } }],
  [
    "Kubernetes",
    `bundle: kubernetes\n${a("resources: {i: 'x/y:1'}")}`,
    { bundle: "kubernetes", applications: { a: { resources: { i: "x/y:1" } } } },
  ],
  [
    "Kubernetes",
    `series: kubernetes\n${a("scale: 2, to: [a=b]")}`,
    { applications: { a: { num_units: 2, to: ["a=b"] } } },
  ],
  ["Kubernetes", "applications: {a: {charm: ./pod}}", { applications: { a: { charm: "./pod" } } }],
  ["KVM", a("scale: 1, to: kvm:new"), { applications: { a: { to: ["kvm:new"] } } }],
  [
    "expose-to-spaces",
    `${a("")}---\n${a(`exposed-endpoints: ${JSON.stringify(spaces)}`)}`,
    { applications: { a: { "exposed-endpoints": spaces } } },
  ],
])("warns of %s, which deploy refuses by name", async (name, text, expected) => {
  const folder = folderOf({
    "bundle.yaml": text,
    "pod/metadata.yaml": "name: pod\nassumes: [k8s-api]",
    "pod/dispatch": "",
  });
  const { document, warnings } = await validate(folder);
  expect(document).toMatchObject(expected);
  expect(warnings).toEqual([expect.stringMatching(`bundle.yaml:\\d+:\\d+: .*${name}.*deploy will refuse it`)]);
  expect(await rejectionOf(readBundle(folder))).toContain(name);
});

test.each(["my web", "my web/charmcraft.yaml"])("prints the charm at %j", async (name) => {
  expect(await validate(join(folderOf(charm), name))).toEqual({
    document: {
      name: "web",
      requires: { db: { interface: "sql", scope: "global" } },
      options: { port: { type: "int" }, tag: { type: "string", default: "2" } },
    },
    warnings: [],
  });
});

test("a tree that needs a build is valid, and the warning says what to run", async () => {
  const { warnings } = await validate(folderOf({ "charmcraft.yaml": "name: web", "src/charm.py": "" }));
  expect(warnings).toEqual([expect.stringContaining('run "charmcraft pack"')]);
});

test("a charm takes no overlay", async () => {
  expect(await rejectionOf(validate(join(folderOf(charm), "my web"), ["o.yaml"]))).toContain(
    "--overlay is for bundles",
  );
});

test.each([
  ["./web_amd64.charm", /^accepted: .*web_amd64.charm does not exist.*deploy will refuse it.*charmcraft pack/],
  ["./db_arm64.charm", /:1:\d+ cannot read .*did you mean "db_amd64.charm"/],
  ["./build/web.charm", /:1:\d+ cannot read .*no such file/],
  ["./my wbe", /:1:\d+ cannot read .*did you mean "my web"/],
])("a bundle whose charm %j is absent is valid only if a build may yet make it", async (path, told) => {
  const folder = folderOf({ ...charm, "db_amd64.charm": "", "bundle.yaml": `applications: {a: {charm: ${path}}}` });
  const outcome = await rejectionOf(validate(folder));
  expect(outcome === "accepted" ? `accepted: ${(await validate(folder)).warnings}` : outcome).toMatch(told);
  expect(await rejectionOf(readBundle(folder))).toContain("no such file");
});

test.each([
  ["charm: web", '"web" is taken from the store; write ./web'],
  ["charm: ch:web, options: {motd: }", 'option "motd" has no value'],
])("warns of the likely slip in %j", async (entry, told) => {
  const folder = folderOf({ "web/metadata.yaml": "name: web", "bundle.yaml": `applications: {a: {${entry}}}` });
  expect((await validate(folder)).warnings).toEqual([expect.stringContaining(told)]);
});
