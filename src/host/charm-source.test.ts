import { existsSync, readdirSync, readFileSync, readlinkSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderOf, rejectionOf, zipOf } from "../../test/support/charm-fixtures.ts";
import { readArchiveDefinition } from "./charm-archive.ts";
import { readCharm } from "./charm-source.ts";
import { unpackCharm } from "./charm-unpack.ts";

const metadata = ["metadata.yaml", "name: web\n"];
const files = {
  "metadata.yaml": "name: web\n",
  "src/main": "#!/bin/sh\n",
  "src/tool": { text: "x", mode: 0o700 },
  "hooks/install": { link: "../src/main" },
};
const saved = (archive) => join(folderOf({ "a.charm": archive }), "a.charm");
const modeOf = (...path) => statSync(join(...path)).mode & 0o7777;

test("the hash depends on content alone", async () => {
  const clutter = {
    ".git/HEAD": "x",
    ".jujuignore": "*.log\r\n",
    "src/a.log": { link: "/" },
    "src/tool": { text: "x", mode: 0o755 },
  };
  const other = folderOf({ ...Object.fromEntries(Object.entries(files).reverse()), ...clutter });
  utimesSync(join(other, "src/main"), 1e9, 1e9);
  const { sha256 } = await readCharm(folderOf(files));
  expect((await readCharm(other)).sha256).toBe(sha256);
  expect((await readCharm(folderOf({ ...files, "src/main": "changed" }))).sha256).not.toBe(sha256);
  // Pinned, so that a dependence on the time zone, the platform or a library's version shows.
  expect(sha256).toMatchInlineSnapshot(`"6c9453626d89bef2cc93f279a124648ca10dd7a3b328d632fbe6e9db4c47f739"`);
});

test("a packed folder reads and unpacks to the same charm", async () => {
  const packed = await readCharm(
    folderOf({ ...files, "metadata.yaml": Buffer.from("\uFEFFname: web\r\n", "utf16le") }),
  );
  const [file, out] = [saved(packed.archive), join(folderOf(), "new/charm")];
  expect(await readCharm(file)).toEqual({ ...packed, path: file });
  await unpackCharm(file, out);
  expect(readFileSync(join(out, "metadata.yaml"), "utf8")).toBe("name: web\n");
  expect(readlinkSync(join(out, "hooks/install"))).toBe("../src/main");
  expect(["src/main", "src/tool", "metadata.yaml"].map((path) => modeOf(out, path))).toEqual([0o755, 0o755, 0o644]);
});

test("a source tree that needs no build gets its files generated", async () => {
  const craft = "name: web\nbase: ubuntu@24.04\nconfig: {options: {v: {default: 1.30}}}\nactions: {go: {}}";
  const packed = await readCharm(folderOf({ "charmcraft.yaml": craft, dispatch: "#!/bin/sh\n" }));
  const [file, out] = [saved(packed.archive), folderOf()];
  expect(await readArchiveDefinition(file)).toEqual(packed.definition);
  await unpackCharm(file, out);
  expect(readdirSync(out).sort().join(" ")).toBe(
    "actions.yaml charmcraft.yaml config.yaml dispatch manifest.yaml metadata.yaml",
  );
});

test("an ops charm that holds its libraries gets a dispatch file, and its code gets the run bit", async () => {
  const packed = await readCharm(folderOf({ "charmcraft.yaml": "name: web", "src/charm.py": "", "venv/ops/a.py": "" }));
  const out = folderOf();
  await unpackCharm(saved(packed.archive), out);
  expect(readFileSync(join(out, "dispatch"), "utf8")).toContain("exec ./src/charm.py");
  expect([modeOf(out, "dispatch"), modeOf(out, "src/charm.py")]).toEqual([0o755, 0o755]);
});

test("an archive's YAML is unpacked as UTF-8, and its other files as they are", async () => {
  const wide = Buffer.from("\ufeffname: web\r\n", "utf16le");
  const out = folderOf();
  await unpackCharm(saved(await zipOf(["metadata.yaml", "data.yaml"].map((name) => [name, wide]))), out);
  expect(readFileSync(join(out, "metadata.yaml"), "utf8")).toBe("name: web\n");
  expect(readFileSync(join(out, "data.yaml"))).toEqual(wide);
});

test("an archive's hook that Linux cannot run is named", async () => {
  const { warnings } = await readCharm(saved(await zipOf([metadata, ["hooks/start", "status-set active\r\n"]], true)));
  expect(warnings).toEqual([expect.stringContaining("a.charm/hooks/start has Windows (CRLF) line ends")]);
});

test.each([
  ["a hook saved on Windows", { ...files, "src/main": "#!/bin/sh\r\n" }, "src/main has Windows (CRLF) line ends"],
  [
    "an ops charm saved with a BOM",
    { ...files, "src/charm.py": "\uFEFF#!/bin/sh\n" },
    "src/charm.py starts with a byte-order",
  ],
  ["a hook in UTF-16", { ...files, dispatch: Buffer.from("#!/bin/sh\n", "utf16le") }, "dispatch is UTF-16"],
  ["a tree that only copies itself", { "charmcraft.yaml": "name: web\nparts: {a: {plugin: dump}}" }, "will do nothing"],
  [
    "a dispatch without its libraries",
    { "charmcraft.yaml": "name: web\nparts: {a: {plugin: uv}}", dispatch: "", "src/charm.py": "" },
    'no "venv"',
  ],
  ["a charm with no hooks", { "metadata.yaml": "name: web" }, "will do nothing"],
])("warns of %s", async (_name, tree, expected) => {
  expect((await readCharm(folderOf(tree))).warnings.join()).toContain(expected);
});

test.each([
  ["no metadata", { a: "" }, "is not a charm"],
  ["an unbuilt charm", { "charmcraft.yaml": "name: web", "src/charm.py": "" }, "charmcraft pack"],
  ["a part to build", { "charmcraft.yaml": "name: web\nparts: {charm: {source: .}}" }, "charmcraft pack"],
  [
    "a developer's venv",
    { "charmcraft.yaml": "name: web", "src/charm.py": "", "venv/python": { link: "/x" } },
    "charmcraft pack",
  ],
  ["a reactive layer", { ...files, "layer.yaml": "" }, "it is a reactive layer"],
  ["a link that leaves", { ...files, "src/out": { link: "../../x" } }, 'link "src/out" leads outside'],
])("refuses a folder with %s", async (_name, tree, expected) => {
  expect(await rejectionOf(readCharm(folderOf(tree)))).toContain(expected);
});

test("unpacking keeps modes, less the dangerous bits, and makes hooks executable", async () => {
  const entries = [
    ["dispatch", { text: "", mode: 0 }],
    ["hooks/start", "x"],
    ["key", { text: "", mode: 0o100600 }],
    ["su", { text: "", mode: 0o104777 }],
  ];
  const out = folderOf();
  await unpackCharm(saved(await zipOf(entries, true)), out);
  expect(entries.map(([path]) => modeOf(out, path))).toEqual([0o744, 0o744, 0o600, 0o755]);
});

test("unpacking replaces the links that it finds, and keeps other files", async () => {
  const outside = folderOf({ f: "safe" });
  const out = folderOf({ d: { link: outside }, f: { link: join(outside, "f") }, state: "kept" });
  await unpackCharm(
    saved(
      await zipOf([
        ["d/f", "new"],
        ["f", "new"],
      ]),
    ),
    out,
  );
  const contents = [join(outside, "f"), ...["d/f", "f", "state"].map((path) => join(out, path))];
  expect(contents.map((path) => readFileSync(path, "utf8"))).toEqual(["safe", "new", "new", "kept"]);
});

/** The zip library will not write a bad archive, so these are edited afterwards. */
const renamed = (from, to) => (zip) => Buffer.from(zip.toString("latin1").replaceAll(from, to), "latin1");
const claiming = (size) => (zip) => {
  zip.writeUInt32LE(size, zip.lastIndexOf("PK\x01\x02") + 24);
  return zip;
};

test.each([
  ["a path that climbs", [["up/x", ""]], "not a sound zip", renamed("up/x", "../x")],
  ["an absolute path", [["_tmp/x", ""]], "not a sound zip", renamed("_tmp/x", "/tmp/x")],
  ["an absolute link", [["l", { link: "/tmp" }]], "leads outside"],
  [
    "links that leave together",
    [
      ["d/up", { link: ".." }],
      ["l", { link: "d/up/.." }],
    ],
    'link "l" leads outside',
  ],
  [
    "a file under a link",
    [
      ["l", { link: "." }],
      ["l/x", ""],
    ],
    "inside a link",
  ],
  [
    "a link over a folder",
    [
      ["l/x", ""],
      ["l", { link: "." }],
    ],
    "there twice",
  ],
  [
    "a loop",
    [
      ["a", { link: "b" }],
      ["b", { link: "a" }],
    ],
    "loops",
  ],
  ["a long path", [["x".repeat(1025), ""]], "at most 1024 characters"],
  ["a pipe", [["p", { text: "", mode: 0o010644 }]], "not a file"],
  ["too many bytes", [["big", "x"]], "more than 2 GiB", claiming(3 * 2 ** 30)],
  ["too many folders", Array.from({ length: 120 }, (_, i) => [`${i}/${"d/".repeat(450)}f`, ""]), "more than 50000"],
  ["a cut-off end", [], "not a sound zip", (zip) => zip.subarray(0, -10)],
])(
  "an archive with %s is refused before anything is written",
  async (_name, entries, expected, edit = (zip) => zip) => {
    const [file, out] = [saved(edit(await zipOf([metadata, ...entries], true))), join(folderOf(), "out")];
    expect(await rejectionOf(readArchiveDefinition(file))).toContain(expected);
    expect(await rejectionOf(unpackCharm(file, out))).toContain(expected);
    expect(existsSync(out)).toBe(false);
  },
);

test.each([
  ["a changed byte", false, renamed("payload", "paylaod")],
  ["more content than it declares", true, claiming(3)],
])("an archive with %s is refused", async (_name, compress, edit) => {
  const file = saved(edit(await zipOf([metadata, ["f", "payload"]], compress)));
  expect(await rejectionOf(readCharm(file))).toContain("not a sound zip");
  expect(await rejectionOf(unpackCharm(file, folderOf()))).toContain("not a sound zip");
});

test("a charm past the size limit is refused without being read", async () => {
  const folder = folderOf({ ...files, "a.charm": "", big: "" });
  for (const name of ["a.charm", "big"]) truncateSync(join(folder, name), 513 * 2 ** 20);
  for (const path of [folder, join(folder, "a.charm")])
    expect(await rejectionOf(readCharm(path))).toContain("larger than 512 MiB");
});
