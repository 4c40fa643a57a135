import { expect, test } from "vitest";
import { charmOf, refusalOf } from "../../test/support/charm-fixtures.ts";
import { parseCharm } from "./charm-files.ts";
import { checkDeployable } from "./deployable.ts";
import { readYaml } from "./yaml.ts";

const parse = (files) => parseCharm(new Map(Object.entries(files)), "c");

test("reads a charm, and prefers its manifest to its series", () => {
  const metadata =
    "name: web\nsummary: s\nseries: [focal]\nrequires: {db: {interface: sql, limit: 1}}\nextra-bindings: {lan: }";
  const manifest = "bases: [{name: ubuntu, channel: 22.10, architectures: [arm64]}]";
  expect(charmOf(metadata, { "manifest.yaml": manifest, revision: "12\n" })).toMatchObject({
    endpoints: [{ name: "db", role: "requirer", interface: "sql", scope: "global", limit: 1 }, { name: "juju-info" }],
    extraBindings: ["lan"],
    bases: [{ base: "ubuntu@22.10", architectures: ["arm64"] }],
    revision: 12,
  });
  expect(charmOf(metadata).bases).toEqual([{ base: "ubuntu@20.04", architectures: [] }]);
});

test.each([
  ["{default: 1.30}", "1.30"],
  ["{type: string, default: no}", "no"],
  ["{type: string, default: ''}", ""],
  ["{type: string, default: }", undefined],
  ["", undefined],
  ["{type: int, default: '8080'}", 8080],
  ["{type: int, default: ''}", undefined],
  ["{type: int, default: 0644}", 420],
  ["{type: int, default: 9223372036854775807}", Number.MAX_SAFE_INTEGER],
  ["{type: float, default: 1}", 1],
  ["{type: float, default: .inf}", undefined],
  ["{type: boolean, default: 'False'}", false],
])("the option %j has the default %j", (spec, value) => {
  expect(charmOf("name: web", { "config.yaml": `options:\n  o: ${spec}` }).options.o.default).toBe(value);
});

test.each([
  ["summary: s", "c/metadata.yaml:1:1 the charm has no name"],
  ["name: Web", "not a valid charm name"],
  ["name: w\nprovides: {a: {limit: 1}}", ':2:12 endpoint "a" has no interface'],
  ["name: w\nprovides: {a: x}\npeers: {a: x}", "declared twice"],
  ["name: w\nprovides: {../a: x}", "bad name"],
  ["name: w\nrequires: {juju-info: juju-info}", "reserved name"],
  ["name: w\nprovides: {a: juju-x}", "reserved interface"],
  ["name: w\nsubordinate: true", "scope: container"],
  ["name: w\npeers: {a: x}\nextra-bindings: {a: }", "also an endpoint"],
  ["name: w\nstorage: {d: {type: block, multiple: {range: 3-1}}}", "bad range"],
  ["name: w\nassumes: [juju > 3]", ':2:11 "juju > 3" is not an assumption'],
  ["name: w\nassumes: [{any_of: [juju]}]", 'did you mean "any-of"?'],
  ["name: w\nresources: {r: {type: file}}", 'resource "r" needs a file name'],
  ["name: w\nresources: {r: {filename: ../x}}", ':2:27 resource "r" needs a file name'],
  ["name: w\nresources: {..: {filename: x}}", "has a bad name"],
  ["name: w\nseries: [jamy]", 'did you mean "jammy"?'],
])("refuses the metadata %j", (metadata, expected) => {
  expect(refusalOf(() => charmOf(metadata))).toContain(expected);
});

test("reports the faults of all files together", () => {
  const rest = { "config.yaml": "options:\n  a: {type: strng}\n  b: {type: int, default: x}", revision: "one" };
  expect(refusalOf(() => charmOf("nmae: w", rest)).split("\n")).toEqual([
    expect.stringMatching(/^c\/config.yaml:2:13 .*did you mean "string"/),
    expect.stringMatching(/^c\/config.yaml:3:27 .*takes an integer/),
    expect.stringMatching(/^c\/metadata.yaml:1:1 .*did you mean "name"/),
    expect.stringMatching(/^c\/metadata.yaml:1:1 the charm has no name/),
    expect.stringMatching(/^c\/revision:1:1 /),
  ]);
});

test("warns of what it passes over", () => {
  const { warnings } = parse({
    "metadata.yaml": "name: w\nrequries: {}\nseries: [win10, noble]",
  });
  expect(warnings.join("\n")).toMatch(/did you mean "requires".*\n.*:3:10: this series/);
});

test.each([
  ["assumes: [k8s-api]", "needs Kubernetes"],
  ["containers: {a: {}}", "needs Kubernetes"],
  ["series: [kubernetes]", "needs Kubernetes"],
  ["assumes: [{any-of: [k8s-api, juju >= 3]}]", /^$/],
  ["storage: {d: {type: block, shared: true}}", 'needs shared storage "d"'],
  ["storage: {d: {type: block, multiple: {range: 0-}}}", /^$/],
  ["subordinate: yes\nrequires: {a: {interface: b, scope: container}}", /^$/],
  ["min-juju-version: 4.0", "assumes juju >= 4.0, but"],
  ["assumes: [juju >= 3.10]", "assumes juju >= 3.10, but"],
  ["assumes: [juju >= 3.6, juju < 4]", /^$/],
  [
    "assumes: [{any-of: [juju < 3, {all-of: [juju >= 4, gpu]}]}]",
    'assumes juju < 3, or juju >= 4 and the feature "gpu"',
  ],
])("deployability of %j", (metadata, expected) => {
  expect(
    checkDeployable(charmOf(`name: w\n${metadata}`))
      .map(({ message }) => message)
      .join(),
  ).toMatch(expected);
});

test.each([
  "base: ubuntu@24.04\nplatforms: {arm64: }",
  "base: ubuntu@24.04\nplatforms: {pi: {build-on: amd64, build-for: arm64}}",
  "platforms: {'ubuntu@24.04:arm64': }",
  "bases: [{build-on: [{name: ubuntu, channel: 20.04}], run-on: [{name: ubuntu, channel: 24.04, architectures: [arm64]}]}]",
])("generates a charm's files from a charmcraft.yaml with %j", (bases) => {
  const { definition, generated } = parse({
    "charmcraft.yaml": `name: w\ntitle: W\nlinks: {contact: me}\nparts: {}\nconfig: {options: {v: {default: 1.30}}}\nactions: {go: {}}\n${bases}`,
  });
  expect(definition.bases).toEqual([{ base: "ubuntu@24.04", architectures: ["arm64"] }]);
  expect(parseCharm(generated, "c").definition).toEqual(definition);
  expect(readYaml(generated.get("metadata.yaml"), "f")).toEqual({ name: "w", "display-name": "W", maintainers: "me" });
  expect(readYaml(generated.get("actions.yaml"), "f")).toEqual({ go: {} });
});

test("an action's schema is built as Juju builds it, with values of the types that it names", () => {
  const text = `go:
  parallel: yes
  execution-group: 1
  params:
    tag: {type: string, default: 1.30, enum: [1.30, no]}
    n: {type: integer, default: "3", minimum: "1"}
    list: {type: array, items: {type: [string, "null"]}, default: [a, 1]}
  required: [n]
  additionalProperties: false
bare:`;
  const common = { type: "object", description: "No description" };
  expect(charmOf("name: w", { "actions.yaml": text }).actions).toEqual({
    go: {
      description: "No description",
      parallel: true,
      executionGroup: "1",
      schema: {
        ...common,
        title: "go",
        properties: {
          tag: { type: "string", default: "1.30", enum: ["1.30", "no"] },
          n: { type: "integer", default: 3, minimum: 1 },
          list: { type: "array", items: { type: ["string", "null"] }, default: ["a", 1] },
        },
        required: ["n"],
        additionalProperties: false,
      },
    },
    bare: {
      description: "No description",
      parallel: false,
      executionGroup: "",
      schema: { ...common, title: "bare", properties: {} },
    },
  });
});

test.each([
  ["Go_on: {}", ':1:1 action "Go_on" has a bad name'],
  ["juju-exec: {}", "reserved name"],
  ["go: {params: {a: {type: int}}}", /:1:25 .*did you mean "integer"/],
  ["go: {params: {a: {items: {$ref: x}}}}", '"$ref" is not allowed'],
  ["go: {params: {a: {required: true}}}", '"required" must be a list'],
  ["go: {params: {a: {maximum: lots}}}", '"maximum" must be a number'],
])("refuses the actions %j", (text, expected) => {
  expect(refusalOf(() => charmOf("name: w", { "actions.yaml": text }))).toMatch(expected);
});

test.each([
  ["metadata.yaml", "name: w\nstorage: {d: {type: block, minimun-size: 1G}}", '"minimum-size"'],
  ["metadata.yaml", "name: w\nstorage: {d: {type: block, multiple: {rang: 2}}}", '"range"'],
  ["metadata.yaml", "name: w\nresources: {r: {type: oci-image, descripton: x}}", '"description"'],
  ["manifest.yaml", "base: []", '"bases"'],
  ["manifest.yaml", "bases: [{name: ubuntu, channel: 24.04, architecture: [arm64]}]", '"architectures"'],
  ["actions.yaml", "go: {parms: {}}", '"params"'],
  ["actions.yaml", "go: {params: {a: {type: integer, default: x}}}", "not of type integer"],
  ["lxd-profile.yaml", "device: {}", '"devices"'],
])("points out a slip in %s: %j", (file, text, expected) => {
  expect(parse({ "metadata.yaml": "name: w", [file]: text }).warnings).toEqual([expect.stringContaining(expected)]);
});

test("only force accepts an unmet assumption, or an LXD profile beyond Juju's allow-list", () => {
  const profile =
    "config: {security.nesting: true, boot.autostart: 1}\ndevices: {k: {type: unix-char}, d: {type: disk}}";
  const charm = charmOf("name: w\nassumes: [juju >= 4]", { "lxd-profile.yaml": profile });
  expect(charm.lxdProfile.config).toEqual({ "security.nesting": "true", "boot.autostart": "1" });
  expect(checkDeployable(charm).map(({ message }) => message)).toEqual([
    expect.stringContaining("assumes juju >= 4"),
    'charm "w" has an invalid lxd-profile.yaml: contains device type "disk"',
    'charm "w" has an invalid lxd-profile.yaml: contains config value "boot.autostart"',
  ]);
  expect(checkDeployable(charm, true)).toEqual([]);
});
