import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterEach, expect, test, vi } from "vitest";
import { ClientFiles } from "../client/files.ts";
import { eventLines, standIn, temporaryFolder } from "../client/stand-in.fixture.ts";
import { packageFile } from "../host/installation.ts";
import { catalogue } from "./catalogue.ts";
import { parseCommandLine } from "./flags.ts";
import { run } from "./run.ts";

afterEach(() => vi.unstubAllEnvs());

const changed = { changes: ["changed"], warnings: [] };
const shop = { uuid: "u", name: "shop", owner: "admin", applications: [{ name: "web", units: 2 }], machines: [] };

/** Each answer is a result, the text of a stream, or a function from the parameters to `{result}` or `{error}`. */
async function cli(answers = {}) {
  const { record, received } = await standIn(({ name, body }, response) => {
    const answer = answers[name] ?? changed;
    if (typeof answer === "string") response.end(`${answer}{"end":true}\n`);
    else response.end(JSON.stringify(typeof answer === "function" ? answer(JSON.parse(body)) : { result: answer }));
  });
  const files = new ClientFiles(temporaryFolder());
  files.saveController("dev", record);
  files.updateModels("dev", [shop]);
  files.select("dev", "admin/shop");
  vi.stubEnv("GRIGRI_DATA", files.folder);
  for (const name of ["JUJU_MODEL", "JUJU_CONTROLLER", "GRIGRI_MODEL", "GRIGRI_CONTROLLER"]) vi.stubEnv(name, "");
  const grigri = async (line, input = "") => {
    const written = { stdout: "", stderr: "" };
    const spies = ["stdout", "stderr"].map((name) =>
      vi.spyOn(process[name], "write").mockImplementation((text, done) => {
        written[name] += text;
        done?.();
      }),
    );
    spies.push(vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([Buffer.from(input)])));
    const code = await run(line.split(" "));
    for (const spy of spies) spy.mockRestore();
    return { code, ...written };
  };
  const sent = (name) => received.filter((each) => each.name === name).map(({ body }) => JSON.parse(body));
  return { grigri, sent, files, received };
}

test("every command has help, and examples that it accepts", async () => {
  const { grigri } = await cli();
  for (const [name, { load }] of Object.values(catalogue).flatMap(Object.entries)) {
    const { command } = await load();
    expect(await grigri(`${name} --help`)).toMatchObject({ code: 0, stdout: expect.stringContaining("Examples:") });
    for (const example of command.examples) parseCommandLine(example.split(" "), command.flags);
  }
});

test.each([
  ["stauts", 'did you mean "status"?'],
  ["ssh 0", 'Juju\'s command "ssh" is not supported'],
  ["deploy ./x --trust", "Juju's flag --trust is not supported"],
  ["integrate web", "missing APP[:ENDPOINT]"],
  ["expose a b", 'unexpected argument "b"'],
  ["remove-unit a/0 --no-wait", "--no-wait needs --force"],
  ["config web a=1 --reset a", "cannot be both set and reset"],
  ["config web a=1 b", 'cannot read "b" while changing'],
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
  const removal = eventLines({ done: true, notes: ["skipped stop"], unmet: [], total: 0 });
  const { grigri, sent, files } = await cli({ "show-model": shop, "watch-removal": removal });
  const { code, stderr } = await grigri("destroy-model shop --timeout 2s", input);
  expect(stderr).toContain("application web (2 units)");
  expect(sent("destroy-model")).toEqual(destroys ? [{ model: "u", force: false, graceMs: 2000 }] : []);
  expect([code === 0, stderr.includes("skipped stop"), !files.currentModel("dev")]).toEqual([
    destroys,
    destroys,
    destroys,
  ]);
});

test("wait prints each line of progress once, and then what is unmet", async () => {
  const event = (state, reason, next) => ({ state, total: 1, unmet: [{ subject: "unit a/0", reason, next }] });
  const installing = event("waiting", "installing");
  const { grigri } = await cli({
    wait: eventLines(installing, installing, event("failed", "hook failed", "resolve it")),
  });
  const { code, stderr } = await grigri("wait");
  expect([code, stderr.match(/installing/g).length]).toEqual([1, 1]);
  expect(stderr).toContain('ERROR a hook failed in model "shop"\n  unit a/0: hook failed\n    resolve it\n');
});
