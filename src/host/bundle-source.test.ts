import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { charmOf, folderOf, rejectionOf, zipOf } from "../../test/support/charm-fixtures.ts";
import { invalid } from "../charm/findings.ts";
import { isBundle, readBundle } from "./bundle-source.ts";

const charm = {
  "my web/metadata.yaml": "name: web",
  "my web/config.yaml": "options: {text: {}, data: {}}",
  "my web/dispatch": "#!/bin/sh\n",
};
const files = {
  ...charm,
  "bundle.yaml":
    "applications:\n  web:\n    charm: ./my web\n    options: {text: 'include-file://a file', data: 'include-base64://a file'}",
  "a file": "hi\n",
};
const valuesOf = ({ bundle }) => bundle.applications[0].options.map(({ value }) => value);

test.each(["bundle.yaml", ".", "b.zip"])("reads the bundle %j with its charm and includes", async (name) => {
  const path = join(folderOf(name === "b.zip" ? { [name]: await zipOf(Object.entries(files)) } : files), name);
  expect(await isBundle(path)).toBe(true);
  const read = await readBundle(path, {});
  expect(valuesOf(read)).toEqual(["hi\n", "aGkK"]);
  expect(read.charms.get(read.bundle.applications[0].charm).definition.name).toBe("web");
});

test("a charm or a missing path is not a bundle", async () => {
  const folder = folderOf({ ...charm, "w.charm": await zipOf([["metadata.yaml", "name: web"]]) });
  for (const name of ["my web", "w.charm", "missing"]) expect(await isBundle(join(folder, name))).toBe(false);
});

test("paths in an overlay are relative to the overlay", async () => {
  const overlay = "applications: {web: {options: {text: 'include-file://a file'}}}";
  const folder = folderOf({ ...files, "site/o.yaml": overlay, "site/a file": "there" });
  expect(valuesOf(await readBundle(folder, { overlays: [join(folder, "site/o.yaml")] }))).toEqual(["there", "aGkK"]);
});

const faulty = {
  ...charm,
  "broken/metadata.yaml": "name: broken\nprovides:\n\tweb: http",
  "bundle.yaml": `applications:
  web:
    charm: ./my web
    num_units: two
    options: {txet: a, data: "include-file://gone"}
    expose: true
    expose: false
  a: {charm: ./missing}
  b: {charm: ./broken}
  c: {charm: postgresql}
relations: [[web, a], [web, nobody]]`,
};

test.each([".", "b.zip"])("reports every fault of %j together, and each only once", async (name) => {
  const path = join(folderOf({ ...faulty, "b.zip": await zipOf(Object.entries(faulty)) }), name);
  const lines = (await rejectionOf(readBundle(path, {}))).replaceAll(`${path}/`, "").split("\n");
  expect(lines.map((line) => line.replace(/ \(.*/, ""))).toEqual([
    "broken/metadata.yaml:3:1 a tab is used for indentation",
    "bundle.yaml:4:16 the number of units must be a whole number",
    'bundle.yaml:5:15 charm "web" has no option "txet"',
    "bundle.yaml:5:30 cannot read gone: no such file or folder",
    'bundle.yaml:7:5 duplicate key "expose"',
    "bundle.yaml:8:14 cannot read missing: no such file or folder",
    'bundle.yaml:11:23 application "nobody" not found',
  ]);
});

test("asks for each distinct charm that is not on disk, and checks the bundle against the answers", async () => {
  const text = `applications:
  a: {charm: db, channel: 14, options: {prot: 1}}
  b: {charm: db, channel: 14}
  c: {charm: db, channel: 16}
  d: {charm: ./gone}
  e: {charm: local:db-3}
  f: {charm: ./my web}`;
  const folder = folderOf({ ...charm, "bundle.yaml": text });
  const asked = [];
  const resolve = async ({ name }) => {
    asked.push(name);
    if (name === "c") throw invalid("no such channel");
    return { definition: charmOf("name: db", { "config.yaml": "options: {port: {}}" }) };
  };
  expect((await rejectionOf(readBundle(folder, { resolve }))).split("\n")).toEqual([
    expect.stringMatching(/:2:41 .*did you mean "port"/),
    expect.stringContaining(":4:14 no such channel"),
  ]);
  expect(asked).toEqual(["a", "c", "d", "e"]);
});

test.each([
  "charm: ../web",
  "charm: a, options: {o: 'include-file://../secret'}",
  "charm: a, annotations: {o: 'include-base64://SECRET'}",
  "charm: a, resources: {r: ../secret}",
])("a zipped bundle cannot reach outside itself with %j, and an overlay can", async (entry) => {
  const folder = folderOf({ secret: "x", "web/metadata.yaml": "name: web" });
  const text = `applications: {a: {${entry.replace("SECRET", join(folder, "secret"))}}}`;
  const [zip, overlay] = [join(folder, "b.zip"), join(folder, "web/overlay.yaml")];
  writeFileSync(zip, await zipOf([["bundle.yaml", text]]));
  writeFileSync(overlay, text);
  expect(await rejectionOf(readBundle(zip))).toContain("is outside the bundle's archive");
  expect(await rejectionOf(readBundle(zip, { overlays: [overlay] }))).toBe("accepted");
});

test.each([
  ["type: bundle", true],
  ["type: charm", false],
])("a folder with bundle.yaml and a charmcraft.yaml of %j is a bundle: %s", async (craft, expected) => {
  expect(await isBundle(folderOf({ "bundle.yaml": "", "charmcraft.yaml": craft }))).toBe(expected);
});
