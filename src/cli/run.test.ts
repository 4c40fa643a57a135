import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventLines, temporaryFolder } from "../client/stand-in.fixture.ts";
import { packageFile } from "../host/installation.ts";
import { catalogue } from "./catalogue.ts";
import { parseCommandLine } from "./flags.ts";
import { changed, cli, shop } from "./run.fixture.ts";

test("every command has help, and examples that it accepts", async () => {
  const { grigri } = await cli();
  for (const [name, { load }] of Object.values(catalogue).flatMap(Object.entries)) {
    const { command } = await load();
    expect(await grigri(`${name} --help`)).toMatchObject({ code: 0, stdout: expect.stringContaining("Examples:") });
    for (const example of command.examples) parseCommandLine(example.split(" "), command.flags, [], command.passesOn);
  }
});

test("docs/compatibility.md lists each flag that a command refuses", async () => {
  const page = readFileSync(packageFile("docs/compatibility.md"), "utf8").replaceAll("`", "");
  const rows = [...page.matchAll(/^\| (\S+) +\| (--.*?) +\|$/gm)].map(([, name, flags]) => [name, flags.split(" ")]);
  for (const [name, { load }] of Object.values(catalogue).flatMap(Object.entries))
    expect(Object.fromEntries(rows)[name], name).toEqual((await load()).command.unsupported);
});

test.each([
  ["stauts", 'did you mean "status"?'],
  ["logs", 'did you mean "debug-log"?'],
  [
    "add-unit web 2",
    "usage: grigri add-unit [FLAGS] APP\n    e.g. grigri add-unit web\n    e.g. grigri add-unit web -n 3",
  ],
  ["payloads", 'Juju\'s command "payloads" is not supported'],
  ["dashboard --direct --port 80", "--direct cannot be combined with --port"],
  ["dashboard --browser=false --hide-credential", "nothing could log in"],
  ["ssh web", '"web" is not a machine or a unit'],
  ["ssh 0 --proxy", "grigri's own flags come first"],
  ["scp -r a 0:", 'put "--" before it'],
  ["scp a example.com:b", '"example.com" is not a machine or a unit'],
  ["deploy ./x --device a", "Juju's flag --device is not supported"],
  ["integrate web", "missing APP[:ENDPOINT]"],
  ["expose a b", 'unexpected argument "b"'],
  ["move-database prod postgres://u:s3/cr@t@db/x", '"postgres://u:[hidden]@db/x"'],
  ["enable-ha postgres://u@db/x?password=s3cret&port=1", '"postgres://u@db/x?password=[hidden]&port=1"'],
  ["remove-unit a/0 --no-wait", "--no-wait needs --force"],
  ["config web a=1 --reset a", "cannot be both set and reset"],
  ["config web a=1 b", 'cannot read "b" while changing'],
  ["retry-provisioning", "either name the machines"],
  ["credentials --show-secrets", "needs --format"],
  ["add-cloud lab", "give --file"],
  ["update-credential lab ops --force", "--force needs --controller"],
  ["resolved", "either name the units"],
  ["wait --status activ", "choose from: active"],
  ["debug-log --tail --no-tail", "cannot be combined"],
  ["deploy ./examples/bundle.yaml x -n 2", "a bundle does not take --num-units, an application name"],
])("%s is a usage error, and sends nothing", async (line, message) => {
  const { grigri, received } = await cli();
  expect(await grigri(line)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect(received).toEqual([]);
});

test("an error shows its detail, problems and hint, with no escapes or stack", async () => {
  const problems = [{ at: "b.yaml:3:1", message: "bad", hint: "fix" }];
  const error = { code: "invalid", message: "no\x1b[2J", detail: "why", problems, hint: "next" };
  const { grigri } = await cli({ expose: () => ({ error }) });
  const stderr = "ERROR no\n  why\n  b.yaml:3:1: bad\n    fix\nhint: next\n";
  expect(await grigri("expose web")).toEqual({ code: 1, stdout: "", stderr });
});

test("doctor does not take a refusal of the user for a fault of the controller", async () => {
  const { grigri } = await cli({ doctor: () => ({ error: { code: "forbidden", message: "permission denied" } }) });
  expect(await grigri("doctor")).toEqual({ code: 1, stdout: "", stderr: "ERROR permission denied\n" });
});

test("config lays pairs and resets over a file, and takes @file exactly", async () => {
  const { grigri, sent, files } = await cli();
  writeFileSync(join(files.folder, "value"), "x\r\n");
  await grigri(`config --model other web --file - b=@${files.folder}/value --reset c`, "web: {a: 1.10, b: 2, c: 3}");
  expect(sent("set-config")).toEqual([
    { model: "other", application: "web", set: { a: "1.10", b: "x\r\n" }, reset: ["c"] },
  ]);
});

test("only the examples run unisolated without consent", async () => {
  const refusal = { error: { code: "consent-required", message: "no isolation" } };
  const { grigri, files } = await cli({ deploy: (params) => (params.allowUnisolated ? { result: changed } : refusal) });
  const [own, link] = [temporaryFolder(), join(files.folder, "link")];
  writeFileSync(join(own, "metadata.yaml"), "name: own\nsummary: s\ndescription: d\n");
  writeFileSync(join(own, "dispatch"), "#!/bin/sh\n", { mode: 0o755 });
  symlinkSync(packageFile("examples/web"), link);
  expect((await grigri(`deploy ${link}`)).code).toBe(0);
  expect(await grigri(`deploy ${own}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--allow-unisolated"),
  });
  expect((await grigri(`deploy ${own} --allow-unisolated`)).code).toBe(0);
});

test.each([
  { input: "", destroys: false },
  { input: "y\n", destroys: false },
  { input: "shop\r\n", destroys: true },
])("destroy-model, answered $input", async ({ input, destroys }) => {
  const removal = eventLines({ done: true, notes: ["skipped stop"], abandoned: [], unmet: [], total: 0 });
  const { grigri, sent, files } = await cli({ "show-model": shop, "watch-removal": removal });
  const { code, stderr } = await grigri("destroy-model shop --timeout 2s", input);
  expect(stderr).toContain("application web (2 units)");
  expect(sent("destroy-model")).toEqual(destroys ? [{ model: "u", force: false, graceMs: 2000, abandon: false }] : []);
  expect([code === 0, stderr.includes("skipped stop"), !files.currentModel("dev")]).toEqual([
    destroys,
    destroys,
    destroys,
  ]);
});

test("wait leaves out what passes at once, and lists what is unmet", async () => {
  const event = (state, reason, next) => ({ state, total: 1, unmet: [{ subject: "unit a/0", reason, next }] });
  const installing = event("waiting", "installing");
  const { grigri } = await cli({
    wait: eventLines(installing, installing, event("failed", "hook failed", "resolve it")),
  });
  const { code, stderr } = await grigri("wait");
  expect([code, stderr.includes("installing")]).toEqual([1, false]);
  expect(stderr).toContain('ERROR a hook failed in model "shop"\n  unit a/0: hook failed\n    resolve it\n');
});
