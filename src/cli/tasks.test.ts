import { expect, test } from "vitest";
import { cli } from "./run.fixture.ts";

const task = {
  id: 2,
  machine: "0",
  unit: "web/0",
  status: "completed",
  started: 1000,
  completed: 2000,
  message: "",
  log: [],
};
const operation = (...tasks) => ({
  ...{ id: 1, action: "backup", params: {}, status: "completed", enqueued: 0 },
  tasks: tasks.map((each) => ({ ...task, results: { "return-code": 0 }, ...each })),
});
const ending = (done, log = []) => ({
  run: done,
  exec: done,
  "watch-operation": `${JSON.stringify({ event: { operation: done, unfinished: [], log } })}\n`,
});

test("run reads values as YAML, over those of the file", async () => {
  const { grigri, sent } = await cli(ending(operation({})));
  await grigri("run web/leader web/1 backup --params - a.b=1 c=[x,y] path=/a=b empty=", "a: {b: 0, keep: y}");
  await grigri("run web/0 backup --string-args a=1");
  expect(sent("run")).toMatchObject([
    { units: ["web/leader", "web/1"], params: { a: { b: 1, keep: true }, c: ["x", true], path: "/a=b", empty: "" } },
    { action: "backup", params: { a: "1" } },
  ]);
});

test.each([
  ["run web backup", "no unit specified"],
  ["run web/0 a=1", "no action specified"],
  ["run web/0 backup hunter2", "each argument after the action must be of the form KEY=VALUE"],
  ["run web/0 backup a=[", 'the value of "a" is not valid YAML'],
  ["run web/0 backup --wait 1s --background", "--wait cannot be combined with --background"],
  ["exec id", "name a target, with --unit, --application, --machine or --all"],
  ["exec --all -u web/0 id", "--all cannot be combined with --unit"],
  ["show-task x", '"x" is not the id of a task'],
])("%s is refused before anything is sent", async (line, message) => {
  const { grigri, received } = await cli();
  const { code, stderr } = await grigri(line);
  expect([code, stderr.split("\n")[0], received]).toEqual([2, `ERROR ${message}`, []]);
});

test("run prints Juju's document, and its log as it comes", async () => {
  const log = [{ line: 0, time: 1500, message: "half" }];
  const { grigri } = await cli(ending(operation({ log, status: "failed", message: "no" }), log));
  const { code, stdout, stderr } = await grigri("run web/0 backup --format json --utc");
  const at = (second) => `1970-01-01 00:00:0${second} +0000 UTC`;
  expect(JSON.parse(stdout)).toEqual({
    "web/0": {
      ...{ id: "2", unit: "web/0", status: "failed", message: "no", results: { "return-code": 0 } },
      log: [`${at(1)} half`],
      timing: { enqueued: at(0), started: at(1), completed: at(2) },
    },
  });
  expect([code, stderr]).toEqual([0, expect.stringContaining("00:00:01 half\n")]);
});

test.each([
  [{ results: { "return-code": 3, stdout: "out" } }, "out\n", '- id "2" with return code 3'],
  [
    { results: { "return-code": 3, stdout: btoa("caf\xe9"), "stdout-encoding": "base64" } },
    "caf\ufffd\n",
    '- id "2" with return code 3',
  ],
  [{ results: {}, status: "aborted", message: "why" }, "", '- id "2" was aborted: why'],
])("exec fails, in the words that jubilant reads, for %j", async (ended, stdout, problem) => {
  const { grigri } = await cli(ending(operation(ended)));
  const stderr = expect.stringContaining(`the following task failed:\n  ${problem}\n`);
  expect(await grigri("exec -u web/0 id")).toEqual({ code: 1, stdout, stderr });
});

test("a charm's reason for failing cannot steer a terminal, even through a pipe", async () => {
  const { grigri } = await cli(ending(operation({ status: "failed", message: "no\x1b[2J" })));
  expect((await grigri("run web/0 backup")).stdout).toBe("Action id 2 failed: no\n");
});

test("exec sets the command's limit from --wait, and none in the background", async () => {
  const { grigri, sent } = await cli(ending(operation({}, { id: 3, unit: null })));
  await grigri("exec --app web --wait 2s -- ls -l | wc");
  await grigri("exec --all --wait=-1s id");
  const { stdout } = await grigri("exec --machine 0,1 --parallel=false --background --format json id");
  expect(sent("exec")).toMatchObject([
    { applications: ["web"], command: "ls -l | wc", timeoutMs: 2000, parallel: true },
    { all: true, timeoutMs: 0 },
    { machines: ["0", "1"], timeoutMs: 0, parallel: false },
  ]);
  expect(JSON.parse(stdout)).toEqual({ "web/0": { id: "2" }, 0: { id: "3" } });
});

test("a time-out names what is unfinished", async () => {
  const waiting = `${JSON.stringify({ event: { unfinished: ["unit web/0"], log: [] } })}\n`;
  const { grigri } = await cli({ run: operation({}), "watch-operation": waiting });
  const stderr = expect.stringContaining("ERROR timed out waiting for results from: unit web/0");
  expect(await grigri("run web/0 backup --wait 0.001s")).toEqual({ code: 1, stdout: "", stderr });
});
