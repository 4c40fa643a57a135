import { expect, test } from "vitest";
import { jujuExec } from "./juju-exec.ts";

const done = { status: "completed", message: "", results: { "return-code": 0 } };

async function call(argv, { units = ["web/0", "db-x/1"], context = "", outcome = done } = {}) {
  const asked = [];
  const exec = async (request) => asked.push(request) && outcome;
  const { code, stdout, stderr } = await jujuExec({ name: "juju-exec", argv, context }, { units, exec });
  return { asked, code, stdout: [...Buffer.from(stdout)], stderr: String(stderr) };
}

test.each([
  [["web/0", "a; b"], { unit: "web/0", command: "a; b" }],
  [["-u", "unit-db-x-1", "A=1", "./dispatch", "it's $x"], { unit: "db-x/1", command: "A=1 ./dispatch 'it'\\''s $x'" }],
  [["--no-context", "id"], { unit: null, command: "id" }],
  [
    ["-r", "db:3", "--remote-unit", "db/0", "web/0", "id"],
    { unit: "web/0", command: "id", relation: { id: 3, remoteUnit: "db/0", force: false } },
  ],
])("reads %j", async (argv, request) => {
  expect((await call(argv)).asked).toEqual([request]);
});

test.each([
  [["id"], {}, 2, "missing unit-name"],
  [["-u", "web/0"], {}, 2, "missing commands"],
  [["web", "id"], {}, 2, '"web" is not a valid unit name'],
  [["web/1", "id"], {}, 1, 'unit "web/1" not found on this machine'],
  [["--remote-unit", "db/0", "web/0", "id"], {}, 2, "--remote-unit and --remote-app need a relation"],
  [["web/0", "id"], { context: "c" }, 2, 'juju-exec cannot be called from within a hook, have context "c"'],
])("refuses %j", async (argv, how, code, message) => {
  expect(await call(argv, how)).toEqual({ asked: [], code, stdout: [], stderr: `ERROR ${message}\n` });
});

test("passes back the only unit's bytes and exit code", async () => {
  const outcome = { ...done, results: { "return-code": 4, stdout: "/w==", "stdout-encoding": "base64", stderr: "e" } };
  expect(await call(["id"], { units: ["web/0"], outcome })).toMatchObject({ code: 4, stdout: [0xff], stderr: "e" });
});
