import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { shellWord } from "../../src/base/text.ts";
import { userData } from "../../src/clouds/user-data.ts";
import { gatherEvidence } from "../../src/engine/evidence.ts";
import { withValues } from "../../src/host/boot-script.ts";
import { awkwardText } from "../support/awkward-text.ts";
import { folderOf } from "../support/charm-fixtures.ts";
import { openDesk } from "./access-desk.ts";
import { charmSha256 } from "./charm.ts";

const desk = await openDesk();
afterAll(desk.close);
const ask = (name, params, user = "admin") => desk.as(user, name, { model: "m", ...params });
const definition = desk.world.tables.definitions.need("sim").definition;

test.each([
  ["add-model", (name) => ({ name })],
  ["add-user", (user) => ({ user })],
  ["put-cloud", (name) => ({ name, definition })],
  ["put-credential", (name) => ({ cloud: "sim", name, value: {} })],
  ["deploy", (application) => ({ application, charm: charmSha256 })],
  ["create-storage-pool", (name) => ({ name, provider: "rootfs" })],
  ["add-host", (destination) => ({ destination, base: "debian@12", architecture: "amd64" })],
  ["add-machine", (name) => ({ base: `debian@12${name}` })],
  ...["apt-mirror", "apt-http-proxy", "apt-no-proxy", "lxd-snap-channel", "syslog-host"].map((key) => [
    "set-model-config",
    (name) => ({ set: { [key]: `${/mirror|http/.test(key) ? "http://host/" : ""}${name}` } }),
  ]),
])("%s (%#) takes a plain name, and none that a script or a terminal could misread", async (call, params) => {
  for (const name of ['a"b', "a`b`", "a\\b", "a\nb#", "a\x1bb", "a\0b", "a\u202eb", "a\ud800", "aб", "a $(b)"])
    await expect(ask(call, params(name)), JSON.stringify(name)).rejects.toMatchObject({ code: "invalid" });
  if (call !== "add-host") await ask(call, params(call === "add-machine" ? "" : "plain"));
});

test("a boot script and a suggested command hold any text as one word", () => {
  const cwd = folderOf();
  const text = awkwardText("ran");
  const sh = (script) => execFileSync("sh", { input: script, cwd, encoding: "utf8" });
  const script = withValues('printf %s "$value"\n', { value: text });
  const extra = `write_files: [{content: ${JSON.stringify(text)}}]`;
  const config = parse(userData(script, { "cloudinit-userdata": extra }));
  expect(config.write_files).toEqual([{ content: text }]);
  expect(sh(config.bootcmd[0].replaceAll("/run/", "./"))).toBe(text);
  expect(sh(`printf %s ${shellWord(text)}`)).toBe(text);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

test("a failed machine's logs are kept without its user data or its proxy's password", async () => {
  const printed = `${userData("x".repeat(99))} via http://me:p@ss@proxy:3128/`;
  const evidence = await gatherEvidence({ bootLog: async () => printed, evidence: async () => ({ more: printed }) });
  const clean = expect.stringMatching(/echo \[hidden] .*me:\[hidden]@proxy/s);
  expect(evidence).toEqual({ "boot log": clean, more: clean });
});

test("only a model's admins see a command and its output", async () => {
  const { id, tasks } = await ask("exec", { machines: ["0"], command: "echo hunter2" });
  const model = desk.world.models().find(({ row }) => row.name === "m");
  const results = { "return-code": 0, stdout: "hunter2" };
  desk.controller.engine.state.transact(() =>
    model.tasks.update(model.tasks.need(tasks[0].id), { status: "completed", results }),
  );
  for (const [user, sightings] of Object.entries({ reader: 0, writer: 0, keeper: 2 })) {
    const seen = [await ask("operations", {}, user)];
    const params = { model: "m", id, of: "operation" };
    for await (const event of desk.controller.stream({ user }, "watch-operation", params, new AbortController().signal))
      seen.push(event);
    for (const each of seen.map((answer) => JSON.stringify(answer))) {
      expect(each.split("hunter2").length - 1, user).toBe(sightings);
      expect(each).toContain('"return-code":0');
    }
  }
});
