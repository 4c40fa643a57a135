import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { ClientFiles, clientFolder } from "./files.ts";
import { readPlainYaml, writePlainYaml } from "./plain-yaml.ts";
import { loadClientState } from "./snapshot.ts";
import { temporaryFolder } from "./stand-in.fixture.ts";
import { chooseModel } from "./target.ts";

const record = {
  uuid: "1234",
  addresses: ["127.0.0.1:17070", "[::1]:17070"],
  caCert: "-----BEGIN CERTIFICATE-----\nabc\n-----END CERTIFICATE-----\n",
  cloud: "local",
  region: "localhost",
  type: "local",
  user: "admin",
  password: "1e3",
};

function prepared() {
  const files = new ClientFiles(join(temporaryFolder(), "data"));
  files.saveController("dev", record);
  files.updateModels("dev", [{ owner: "admin", name: "shop", uuid: "u" }]);
  files.select("dev", "admin/shop");
  const read = (name) => readFileSync(join(files.folder, name), "utf8");
  const edit = (name, change) => writeFileSync(join(files.folder, name), change(read(name)));
  return { files, read, edit };
}

describe("the files", () => {
  test("have Juju's keys, and are private", async () => {
    const { files, read } = prepared();
    expect(parse(read("controllers.yaml"))).toMatchObject({
      "current-controller": "dev",
      controllers: { dev: { uuid: "1234", "api-endpoints": record.addresses, "ca-cert": record.caCert } },
    });
    expect(parse(read("accounts.yaml")).controllers.dev).toMatchObject({ user: "admin", password: "1e3" });
    expect(parse(read("models.yaml")).controllers.dev).toEqual({
      "current-model": "admin/shop",
      models: { "admin/shop": { uuid: "u", type: "iaas" } },
    });
    expect(JSON.parse(read("cookies/dev.json"))).toEqual([]);
    for (const name of ["", ...readdirSync(files.folder, { recursive: true })]) {
      expect(statSync(join(files.folder, name)).mode & 0o077).toBe(0);
    }
    const state = await loadClientState(files.folder);
    expect(state).not.toBeInstanceOf(ClientFiles);
    expect(state.controller("dev")).toEqual(record);
    expect(state.controller("constructor")).toBeUndefined();
  });

  test("work after an edit by hand, and keep unknown keys", async () => {
    const { files, read, edit } = prepared();
    const extended = (text) =>
      `${text.replace("    uuid:", "    proxy-config: {a: [1, yes]}\n    uuid:")}mine: x # note\n`;
    edit("controllers.yaml", (text) => `\ufeff${extended(text)}`.replaceAll("\n", "\r\n"));
    expect((await loadClientState(files.folder)).controller("dev")).toEqual(record);
    files.saveController("dev", { ...record, addresses: ["a:1"] });
    expect(parse(read("controllers.yaml"))).toMatchObject({
      mine: "x",
      controllers: { dev: { "proxy-config": { a: [1, true] }, "api-endpoints": ["a:1"] } },
    });
  });

  test.each([
    { name: "bad syntax", from: "    uuid:", to: "\tuuid:", line: 4 },
    { name: "a number for text", from: '"1234"', to: "1234", line: 4 },
    { name: "an address without a port", from: "127.0.0.1:17070", to: "127.0.0.1", line: 5 },
  ])("blame the line for $name", ({ from, to, line }) => {
    const { files, edit } = prepared();
    edit("controllers.yaml", (text) => text.replace(from, to));
    const problems = [expect.objectContaining({ at: expect.stringMatching(`controllers.yaml:${line}\\b`) })];
    expect(() => files.controller("dev")).toThrow(expect.objectContaining({ problems }));
  });

  test("are all left alone if one has a newer format", () => {
    const { files, read, edit } = prepared();
    edit("models.yaml", (text) => text.replace("grigri-format: 1", "grigri-format: 2"));
    const before = read("controllers.yaml");
    expect(() => files.removeController("dev")).toThrow(expect.objectContaining({ code: "newer-format" }));
    expect(read("controllers.yaml")).toBe(before);
  });

  test("forget a model or a controller together with its selection", () => {
    const { files, read } = prepared();
    files.updateModels("dev", [], ["admin/shop"]);
    expect([files.currentModel("dev"), files.models("dev").size]).toEqual([undefined, 0]);
    files.removeController("dev");
    for (const name of ["controllers.yaml", "accounts.yaml", "models.yaml"]) expect(read(name)).not.toContain("dev");
    expect(existsSync(join(files.folder, "cookies/dev.json"))).toBe(false);
  });

  test("lose nothing to concurrent writers, after one that died holding the lock", async () => {
    const { files } = prepared();
    mkdirSync(join(files.folder, ".lock", `${process.pid}@an-earlier-boot`), { recursive: true });
    const outfile = join(temporaryFolder(), "writer.cjs");
    const contents = `import { ClientFiles } from "./files.ts";
      const [, , folder, owner] = process.argv;
      for (let i = 0; i < 5; i++) new ClientFiles(folder).updateModels("dev", [{ owner, name: "m" + i, uuid: "u" }]);`;
    await build({ stdin: { contents, resolveDir: import.meta.dirname }, bundle: true, platform: "node", outfile });
    await Promise.all(
      [..."abcd"].map((owner) => promisify(execFile)(process.execPath, [outfile, files.folder, owner])),
    );
    expect(files.models("dev").size).toBe(21);
  });
});

describe("our YAML layout", () => {
  const unit = fc.constantFrom(..."ay1e-.:#|&$\"'\\ \n\t\r\x85\u2028é");
  const text = fc.oneof(fc.string({ unit }), fc.constantFrom("no", "null", "a\n", "# a\n- b\n", "__proto__"));
  const { map } = fc.letrec((tie) => ({
    map: fc.dictionary(text, fc.oneof({ maxDepth: 2 }, text, fc.integer(), fc.array(text), tie("map")), { maxKeys: 3 }),
  }));

  test("means the same to the YAML library as to our reader", () => {
    const agree = (value) => {
      const written = writePlainYaml({ root: value });
      const expected = JSON.stringify({ root: value });
      expect(JSON.stringify(parse(written, { version: "1.1" }))).toBe(expected);
      expect([expected, undefined]).toContain(JSON.stringify(readPlainYaml(written)));
    };
    fc.assert(fc.property(map, agree), { seed: 1, numRuns: 500 });
  });

  test.each(["a: yes\n", "a: b # c\n", "a: 1.0\n", "a:\n", "a: b\na: c\n", "a: b\r\n", "a:\n   b: c\n", "a: b"])(
    "leaves %j to the library",
    (edited) => expect(readPlainYaml(edited)).toBeUndefined(),
  );
});

test.each([
  { program: "grigri", env: { JUJU_DATA: "/j" }, folder: join(homedir(), ".local/share/grigri") },
  { program: "grigri", env: { XDG_DATA_HOME: "/x" }, folder: "/x/grigri" },
  { program: "grigri", env: { JUJU_DATA: "/j", GRIGRI_DATA: "/g" }, folder: "/g" },
  { program: "/bin/juju", env: { JUJU_DATA: "/j", GRIGRI_DATA: "/g" }, folder: "/j" },
  { program: "/bin/juju", env: { XDG_DATA_HOME: "/x" }, folder: "/x/grigri" },
])("$program with $env uses $folder", ({ program, env, folder }) => {
  expect(clientFolder(env, program)).toBe(folder);
});

test.each([
  { chosen: "dev admin/shop" },
  { flag: "bob/x", chosen: "dev bob/x" },
  { flag: "prod:x", env: { JUJU_MODEL: "dev:y" }, chosen: "prod x" },
  { flag: "dev:", env: { JUJU_CONTROLLER: "prod" }, chosen: "dev admin/shop" },
  { env: { JUJU_MODEL: "prod:y" }, chosen: "prod y" },
  { env: { GRIGRI_MODEL: "x", JUJU_MODEL: "y", GRIGRI_CONTROLLER: "prod" }, chosen: "prod x" },
  { env: { JUJU_MODEL: "dev:y", JUJU_CONTROLLER: "prod" }, hint: "unset one" },
  { flag: "prod:", hint: "add-model" },
  { flag: "prd:x", hint: 'did you mean "prod"' },
])("choosing a model with -m $flag and $env", ({ flag, env = {}, chosen, hint }) => {
  const { files } = prepared();
  files.saveController("prod", record);
  const choose = () => chooseModel(files, flag, env);
  if (hint) expect(choose).toThrow(expect.objectContaining({ hint: expect.stringContaining(hint) }));
  else expect(`${choose().controller} ${choose().model}`).toBe(chosen);
});
