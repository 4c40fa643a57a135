/** Seeded properties that hold for every kind of file that a user writes. */
import { existsSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { folderOf, refusalOf, rejectionOf, seeded, zipOf } from "../../test/support/charm-fixtures.ts";
import { parseBase } from "../charm/base.ts";
import { bundleDocument, formatPlacement } from "../charm/bundle-document.ts";
import { parseBundle } from "../charm/bundle-file.ts";
import { checkedChannel, parseCharmReference, parsePlacement } from "../charm/bundle-syntax.ts";
import { parseCharm } from "../charm/charm-files.ts";
import { parseClouds, parseCredentials } from "../charm/cloud-files.ts";
import { parseConstraints } from "../charm/constraints.ts";
import { Findings } from "../charm/findings.ts";
import { ignoreRules } from "../charm/ignore-rules.ts";
import { parseTyped } from "../charm/options.ts";
import { parseRelationEnd } from "../charm/relations.ts";
import { parseSettingsFile } from "../charm/settings-file.ts";
import { parseStorageDirective } from "../charm/storage.ts";
import { writeYaml } from "../charm/yaml.ts";
import { unpackCharm } from "./charm-unpack.ts";
import { decodeText } from "./text-file.ts";

const few = { ...seeded, numRuns: 60 };

function bundleOf(text) {
  const findings = new Findings({ lenient: true });
  const files = { resolve: (_from, path) => posix.resolve("/", path), exists: () => true, text: () => text };
  const parsed = parseBundle(["f"], files, findings);
  findings.settle("cannot read");
  return bundleDocument(parsed.bundle, parsed);
}

const charmFile = (name) => (text) =>
  parseCharm(
    new Map([
      ["metadata.yaml", "name: w"],
      [name, text],
    ]),
    "f",
  ).definition;

const endpoints = { provides: { web: "http" }, requires: { db: { interface: "sql", limit: 1, optional: true } } };
const options = {
  v: { type: "string", default: "1.30" },
  n: { type: "int", default: 80 },
  r: { type: "float", default: 0.5 },
};
const actions = {
  go: { description: "Go", params: { n: { type: "integer", default: 3, minimum: 1 } }, required: ["n"] },
};

/** Each kind of file, with its reader and a sound example. */
const kinds = {
  bundle: [
    bundleOf,
    {
      series: "noble",
      applications: {
        web: {
          charm: "./my web",
          num_units: 2,
          to: [0, "lxd:db/0"],
          options: { v: "1.30", n: 80 },
          storage: { d: "1G" },
        },
        db: {
          charm: "db",
          channel: "1.30",
          revision: 7,
          resources: { r: 3 },
          annotations: { x: 300 },
          offers: { o: { endpoints: ["db"] } },
        },
      },
      machines: { 0: { constraints: "mem=2G" } },
      saas: { log: { url: "m.log" } },
      relations: [
        ["web:db", "db"],
        ["web", "log"],
      ],
    },
  ],
  metadata: [
    charmFile("metadata.yaml"),
    {
      ...{ name: "w", summary: 2024, assumes: [{ "any-of": ["juju >= 3.1", "k8s-api"] }], ...endpoints },
      storage: { d: { type: "block", multiple: { range: 2 }, "minimum-size": 512 } },
      resources: { r: { type: "file", filename: "1.30" } },
    },
  ],
  config: [charmFile("config.yaml"), { options }],
  actions: [charmFile("actions.yaml"), actions],
  manifest: [charmFile("manifest.yaml"), { bases: [{ name: "ubuntu", channel: "22.10", architectures: ["amd64"] }] }],
  profile: [charmFile("lxd-profile.yaml"), { config: { a: 1 }, devices: { d: { type: "usb", mode: "0660" } } }],
  charmcraft: [
    (text) => parseCharm(new Map([["charmcraft.yaml", text]]), "f").definition,
    {
      name: "w",
      ...endpoints,
      base: "ubuntu@24.04",
      platforms: { amd64: null },
      config: { options },
      actions,
      parts: { a: { plugin: "nil" } },
    },
  ],
  settings: [(text) => parseSettingsFile(text, "f", "web"), { web: { v: "1.30", n: 80 } }],
  clouds: [
    (text) => parseClouds(text, "f").clouds,
    {
      clouds: {
        lab: { type: "lxd", "auth-types": ["certificate"], regions: { "1.10": { endpoint: "e" } }, config: { n: 30 } },
      },
    },
  ],
  credentials: [
    (text) => parseCredentials(text, "f").credentials,
    {
      credentials: {
        lab: { "default-credential": "me", me: { "auth-type": "userpass", password: "0123", version: 3 } },
      },
    },
  ],
};

const encoders = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\uFEFF${text}`),
  (text) => Buffer.from(text, "utf16le"),
  (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
];

const lineHabit = fc.record({
  quote: fc.constantFrom("", '"', "'"),
  tail: fc.constantFrom("", "  ", "\t", " # a: b é"),
  end: fc.constantFrom("\n", "\r\n", "\r", "\n\n", "\r\n  \r\n", "\n# c\n"),
});

/** The keys that lead to each value. */
function pathsIn(value) {
  if (typeof value !== "object" || value === null) return [[]];
  return [[], ...Object.keys(value).flatMap((key) => pathsIn(value[key]).map((path) => [key, ...path]))];
}

function replaced(value, [key, ...rest], other) {
  if (key === undefined) return other;
  return Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, other) });
}

describe.each(Object.entries(kinds))("a file of %s", (_kind, [read, example]) => {
  const lines = writeYaml(example).trimEnd().split("\n");

  test("means the same however it was saved", () => {
    const expected = read(lines.join("\n"));
    const habits = fc.array(lineHabit, { minLength: lines.length, maxLength: lines.length });
    fc.assert(
      fc.property(habits, fc.constantFrom(...encoders), (habit, encode) => {
        const saved = lines.map((line, i) => {
          const { quote, tail, end } = habit[i];
          return line.replace(/(?<=[:-] )"?([\d.]+)"?$/, `${quote}$1${quote}`) + tail + end;
        });
        expect(read(decodeText(encode(saved.join("")), "f"))).toEqual(expected);
      }),
      { ...seeded, numRuns: 25 },
    );
  });

  test("gets the place of a tab or a duplicate key on any line", () => {
    for (const [i, line] of lines.entries()) {
      const edited = (...others) => refusalOf(() => read(lines.toSpliced(i, 1, ...others).join("\n")));
      const place = (number) => `^f[^:]*:${number}:\\d+ `;
      if (line.startsWith("  ")) expect(edited(`\t${line.trim()}`)).toMatch(RegExp(`${place(i + 1)}a tab`));
      if (/^ *\w+: ./.test(line)) expect(edited(line, line)).toMatch(RegExp(`${place(i + 2)}duplicate key`));
    }
  });

  test("is read, or refused with a place and a fix, whatever one of its values is", () => {
    const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("__proto__", { constructor: {} }, [[]], ""));
    fc.assert(
      fc.property(fc.constantFrom(...pathsIn(example)), value, (path, other) => {
        for (const line of refusalOf(() => read(JSON.stringify(replaced(example, path, other)))).split("\n"))
          expect(line).toMatch(path.length > 0 ? /^(accepted|f[^:]*:1:\d+ .*(?<!\(undefined\)))$/s : /^(accepted|f)/);
      }),
      few,
    );
  });
});

test("a normalised bundle normalises to itself", () => {
  const [, example] = kinds.bundle;
  const value = fc.oneof(
    fc.string(),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.constantFrom(true, "no", "0x10", "~"),
  );
  fc.assert(
    fc.property(fc.dictionary(fc.string(), value, { maxKeys: 4 }), (values) => {
      const once = bundleOf(JSON.stringify(replaced(example, ["applications", "db", "options"], values)));
      expect(bundleOf(writeYaml(once))).toEqual(once);
    }),
    few,
  );
});

const words = [
  "lxd",
  "new",
  "web",
  "0",
  "12",
  "1.5G",
  "stable",
  "jammy",
  "cs",
  "mem",
  "ubuntu",
  "24.04",
  ..."/:,=@~-.*[]\\ ",
];
const phrase = fc.array(fc.constantFrom(...words), { maxLength: 6 }).map((each) => each.join(""));

test.each([
  ["placement", parsePlacement],
  ["charm", parseCharmReference],
  ["channel", checkedChannel],
  ["base", parseBase],
  ["constraint", parseConstraints],
  ["storage directive", parseStorageDirective],
  ["relation end", parseRelationEnd],
  ["integer", (text) => parseTyped("int", "o", text)],
  ["ignore rule", (text) => ignoreRules(text)("web/0", false)],
])("any %s is read, or refused with a fix on one line", (_name, parse) => {
  fc.assert(
    fc.property(fc.oneof(phrase, fc.string({ unit: "binary" })), (text) => {
      expect(refusalOf(() => parse(text))).toMatch(/^[^\n]+(?<!\(undefined\))$/);
    }),
    seeded,
  );
});

test("a placement reads back as it was written", () => {
  const target = fc.oneof(
    fc.constantFrom("new", "web", "new-db"),
    fc.nat(999).map(String),
    fc.nat(99).map((n) => `web/${n}`),
  );
  fc.assert(
    fc.property(fc.constantFrom("", "lxd:", "kvm:"), target, (container, rest) => {
      expect(formatPlacement(parsePlacement(container + rest))).toBe(container + rest);
    }),
    few,
  );
});

test("whatever paths and links an archive has, all that it leaves is inside its folder", async () => {
  const pathOf = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((each) => each.join("/"));
  const entry = fc.tuple(
    pathOf("a", "b", "c"),
    fc.oneof(fc.constant("x"), fc.record({ link: pathOf("a", "b", "..", ".") })),
  );
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(fc.array(entry, { minLength: 1, maxLength: 4 }), async (entries) => {
      const root = folderOf({ "1/2/3/a/b": "", "1/2/3/b/a": "" });
      const [file, out] = [join(root, "zip"), join(root, "1/2/3/out")];
      writeFileSync(file, await zipOf(entries));
      const outside = () =>
        ["", "1", "1/2", "1/2/3", "1/2/3/a", "1/2/3/b"].flatMap((each) => readdirSync(join(root, each)));
      const before = outside();
      const isAccepted = (await rejectionOf(unpackCharm(file, out))) === "accepted";
      outcomes.add(isAccepted);
      expect(outside().filter((name) => !isAccepted || name !== "out")).toEqual(before);
      const written = isAccepted ? entries.map(([path]) => join(out, path)).filter(existsSync) : [];
      expect(written.filter((path) => !`${realpathSync.native(path)}/`.startsWith(`${out}/`))).toEqual([]);
    }),
    few,
  );
  expect(outcomes.size).toBe(2);
});
