/** Whatever commands have made of a model, its export describes it. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasCode } from "../../src/base/errors.ts";
import { diffBundle } from "../../src/client/bundles.ts";
import { readCharm } from "../../src/host/charm-source.ts";
import { seeded } from "../support/charm-fixtures.ts";
import { openDesk, summary, withSpaces } from "./bundle-desk.ts";

const { constant, constantFrom, record } = fc;
const application = constantFrom("a", "b", "c");
const place = constantFrom("new", "0", "1", "lxd", "lxd:0", "lxd:1", "0/lxd/0", "1/lxd/0");
const endpoint = constantFrom("", "in", "out");
const bindings = fc.dictionary(endpoint, constantFrom("public", "storage", "alpha"), { maxKeys: 2 });
const constraints = constantFrom("", "mem=1G", "mem= arch=amd64");
const motd = fc.oneof(
  fc.string({ unit: "binary" }),
  constantFrom("", "1.30", "yes", "null", "a: b\n# c\n", " x ", "hello"),
);
const values = {
  motd,
  port: fc.integer().map(String),
  ratio: constantFrom("0.5", "2", "1e21"),
  debug: constantFrom("true", "false"),
};
const config = record(values, { requiredKeys: [] });
const storage = constantFrom({}, { data: "rootfs" }, { data: "sim,2,3G" });
const to = fc.tuple(place);
const command = (name, fields) => fc.tuple(constant(name), record(fields));

const first = fc.tuple(constantFrom("new", "new", "lxd"));
const deploy = (name) =>
  command("deploy", { application: constant(name), to: first, config, constraints, storage, bindings });
const later = fc.oneof(
  { arbitrary: command("add-unit", { application, to }), weight: 4 },
  command("integrate", { ends: fc.tuple(application, application).map(([a, b]) => [`${a}:in`, b]) }),
  command("integrate", { ends: fc.tuple(constant("sub"), application) }),
  command("remove-unit", { units: fc.tuple(constantFrom("a/0", "a/1", "b/0", "c/0")) }),
  command("expose", { application, endpoints: fc.tuple(endpoint), cidrs: constantFrom([], ["10.0.0.0/8", "::1/128"]) }),
  command("expose", { application, endpoints: constant([]), cidrs: constant([]) }),
  command("trust", { application, trusted: constant(true) }),
);
const history = fc.tuple(deploy("a"), deploy("b"), deploy("c"), fc.array(later, { minLength: 8, maxLength: 14 }));

/** What each machine holds, with no names or numbers that depend on the order of events. */
function layout({ units }) {
  const hosts = {};
  for (const { application, machine } of units.all()) {
    const [host, , container = "metal"] = machine.split("/");
    hosts[host] ??= {};
    hosts[host][container] = [...(hosts[host][container] ?? []), application].sort();
  }
  const describe = ({ metal = [], ...containers }) => `${metal} [${Object.values(containers).sort().join(" ")}]`;
  return Object.values(hosts).map(describe).sort();
}

test("planning an exported bundle finds no changes, and applying it elsewhere makes the same model", async () => {
  const seen = new Set();
  const property = fc.asyncProperty(history, fc.boolean(), async ([a, b, c, rest], charmDefaults) => {
    const desk = await openDesk(withSpaces);
    const upload = async (name) => {
      const { archive, sha256 } = await readCharm(`${desk.folder}/${name}`);
      await desk.connection.uploadCharm(archive, sha256);
      return sha256;
    };
    await desk.call("deploy", { charm: await upload("sub"), units: 0 });
    const charm = await upload("app");
    for (const [name, params] of [a, b, c, ...rest]) {
      // A command that does not fit the model, such as a place that is not there, is refused and changes nothing.
      await desk.call(name, { charm, ...params }).catch((error) => expect(hasCode(error, "internal")).toBe(false));
    }
    await desk.settle();

    const { text, warnings } = await desk.export({ charmDefaults });
    for (const [feature] of text.matchAll(/lxd:|- [abc]\/\d|sub:host|expose: |exposed-endpoints|sim,2|bindings|trust/g))
      seen.add(feature.replace(/[abc]\/\d/, "unit"));
    expect(warnings).toEqual([]);
    expect(await desk.plan(text, { prune: true })).toMatchObject({ changes: [], warnings: [] });
    const path = desk.write("exported.yaml", text);
    expect((await diffBundle(desk.connection, path, { model: "m", annotations: true })).diff).toEqual({});

    await desk.call("add-model", { name: "copy" });
    const portable = text.replaceAll(/local:(\w+)-0/g, "./$1");
    expect(summary(await desk.apply(portable, { model: "copy", trust: true }))).toContain("+application sub");
    expect(layout(desk.model("copy"))).toEqual(layout(desk.model()));
  });
  await fc.assert(property, { ...seeded, numRuns: 10 });
  expect(seen.size, `the histories have only ${[...seen]}`).toBe(8);
});
