import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { packCharm } from "../../host/charm-folder.ts";
import { listArchive } from "../../host/refresh-layers.ts";
import { Patcher } from "../../host/refresh-patcher.ts";
import { Layout } from "./layout.ts";
import { keepOnlyUnits, prepareUnit } from "./unit-folders.ts";

let root: string;
let layout: Layout;
let folder: string;
beforeEach(() => {
  root = fs.mkdtempSync(join(tmpdir(), "grigri-unit-"));
  layout = new Layout(root, "0");
  folder = layout.charm("web/0");
  for (const each of [layout.machineTools, layout.archives]) fs.mkdirSync(each, { recursive: true });
});
afterEach(() => fs.rmSync(root, { recursive: true }));

/** A text that starts with "->" is a link. */
function put(where, files) {
  for (const [path, text] of Object.entries(files)) {
    const file = join(where, path);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.rmSync(file, { force: true, recursive: true });
    if (text?.startsWith("->")) fs.symlinkSync(text.slice(2), file);
    else if (text !== null) fs.writeFileSync(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  return where;
}

function filesIn(where, prefix = "") {
  const entries = fs.readdirSync(join(where, prefix), { withFileTypes: true }).map((entry) => {
    const path = prefix + entry.name;
    if (entry.isSymbolicLink()) return { [path]: `->${fs.readlinkSync(join(where, path))}` };
    return entry.isDirectory() ? filesIn(where, `${path}/`) : { [path]: fs.readFileSync(join(where, path), "utf8") };
  });
  return entries.length === 0 ? { [prefix]: "" } : Object.assign({}, ...entries);
}

const usual = { "metadata.yaml": "name: web\n", dispatch: "#!/bin/sh\n" };
const pack = async (files) => (await packCharm(put(fs.mkdtempSync(join(root, "src")), { ...usual, ...files }))).archive;

/** The archive is on the machine already, so nothing is downloaded. */
async function give(archive, unit = "web/0") {
  const charm = createHash("sha256").update(archive).digest("hex");
  fs.writeFileSync(join(layout.archives, charm), archive);
  await prepareUnit(layout, { unit, charm }, undefined);
  return charm;
}

test("an upgrade removes the old charm's files and archive, and keeps what the charm wrote", async () => {
  await give(await pack({ "lib/old/a.py": "a", "conf/gone": "g", "was-file": "f", "was-folder/x": "x", edited: "1" }));
  const own = { ".unit-state.db": "state", "conf/made": "m" };
  put(folder, { ...own, edited: "by the charm", "lib/old/__pycache__/a.pyc": "stale" });
  const next = { "was-file/y": "y", "was-folder": "->dispatch", edited: "1" };
  const charm = await give(await pack(next));
  expect(filesIn(folder)).toEqual({ ...usual, ...own, ...next });
  expect(fs.readdirSync(layout.archives)).toEqual([charm]);
});

test("an upgrade deletes nothing through a link that the charm made", async () => {
  await give(await pack({ "data/db": "sample" }));
  const elsewhere = put(join(root, "srv"), { db: "precious" });
  put(folder, { data: `->${elsewhere}` });
  await give(await pack({}));
  expect(filesIn(folder)).toEqual({ ...usual, data: `->${elsewhere}` });
  expect(filesIn(elsewhere)).toEqual({ db: "precious" });
});

test.each(["the old charm", "a third"])("an upgrade that was cut short can be followed by %s", async (which) => {
  const old = { a: "old", m: "old" };
  await give(await pack(old));
  put(folder, { ".unit-state.db": "state" });
  const damaged = await pack({ b: "half", m: "the write stops here", z: "never" });
  damaged.write("T", damaged.indexOf("the write stops here"));
  await expect(give(damaged)).rejects.toThrow("not a sound zip");
  expect(filesIn(folder)).toMatchObject({ b: "half" });
  const next = which === "a third" ? { c: "third" } : old;
  await give(await pack(next));
  expect(filesIn(folder)).toEqual({ ...usual, ...next, ".unit-state.db": "state" });
});

test("a first unpacking that was cut short leaves nothing in the next, even if its note is torn", async () => {
  const damaged = await pack({ b: "half", m: "the write stops here" });
  damaged.write("T", damaged.indexOf("the write stops here"));
  await expect(give(damaged)).rejects.toThrow("not a sound zip");
  expect(fs.existsSync(folder)).toBe(false);
  put(layout.unit("web/0"), { "unit.json": "" });
  await keepOnlyUnits(layout, ["web/0"]);
  await give(await pack({ c: "next" }));
  expect(filesIn(folder)).toEqual({ ...usual, c: "next" });
  expect(fs.readdirSync(layout.unit("web/0")).sort()).toEqual(["charm", "unit.json"]);
});

async function watching(built, sources) {
  const sha256 = await give(await pack(built));
  const deployed = { sha256, entries: await listArchive(join(layout.archives, sha256)) };
  const tree = put(join(root, "tree"), sources);
  const patcher = new Patcher(tree);
  return async (changes, unit = "web/0") => {
    put(tree, changes);
    const patch = await patcher.patch(patcher.scan(), deployed);
    await give(patch.archive, unit);
    return [...patch.differences.keys()].sort();
  };
}

test("a source tree is laid over what was built from it, save by save", async () => {
  const built = { "venv/ops.py": "ops", "lib/fetched.py": "lib", "src/charm.py": "#!v1", "templates/t": "t" };
  const craft = { "charmcraft.yaml": "type: charm\n", "metadata.yaml": "name: web\n" };
  const sources = { ...craft, "src/charm.py": "v2", "templates/t": "t", "venv/bin/python": "->/usr/bin/python3" };
  const save = await watching({ ...built, "src/dropped.py": "d" }, sources);
  expect(await save({ "src/.charm.py.swp": "" })).toEqual(["charmcraft.yaml", "src/charm.py", "src/dropped.py"]);
  const first = { ...usual, ...built, ...craft, "src/charm.py": "v2" };
  expect(filesIn(folder)).toEqual(first);
  expect(fs.statSync(join(folder, "src/charm.py")).mode & 0o100).toBe(0o100);

  const untouched = fs.statSync(join(folder, "venv/ops.py")).ctimeMs;
  await save({ "templates/t": null, "src/new/n.py": "n" });
  expect(filesIn(folder)).toEqual({ ...first, "templates/t": undefined, "templates/": "", "src/new/n.py": "n" });
  await save({ "templates/t": "t", "src/new": null });
  expect(filesIn(folder)).toEqual(first);
  expect(fs.statSync(join(folder, "venv/ops.py")).ctimeMs).toBe(untouched);
  expect(fs.readdirSync(layout.archives)).toHaveLength(2);

  await save({}, "web/1");
  expect(filesIn(layout.charm("web/1"))).toEqual(first);
});

test("a folder that needs no build is mirrored, by sending only what differs", async () => {
  const kept = { big: "unchanged", "venv/ops.py": "ops" };
  const save = await watching({ ...kept, "hooks/old": "o", "swap/x": "x" }, { ...usual, big: "unchanged", swap: "s" });
  expect(await save({})).toEqual(["hooks", "hooks/old", "swap", "swap/x"]);
  expect(filesIn(folder)).toEqual({ ...usual, ...kept, swap: "s" });
});
