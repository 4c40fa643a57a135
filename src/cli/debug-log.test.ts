import { expect, test } from "vitest";
import { eventLines, standIn } from "../client/stand-in.fixture.ts";
import { cli } from "./run.fixture.ts";

const entry = { time: 1500, entity: "unit-web-0", level: "INFO", module: "m", message: "hello" };
const withLog = (...entries) => cli({ "debug-log": eventLines(entries) });

test.each([
  ["", { backlog: 10 }],
  [" --since 1970-01-02T00:00Z --until 1970-01-03T00:00Z", { backlog: null, since: 86_400_000, until: 172_800_000 }],
  [" --limit 3 -l warning", { backlog: 3, level: "WARNING" }],
  [" -i web -i 0 -x unit-web-*", { include: ["web", "0"], exclude: ["unit-web-*"] }],
  [
    " --replay --include-module a.b --exclude-module c",
    { backlog: null, includeModules: ["a.b"], excludeModules: ["c"] },
  ],
  [" --include-labels logger-tags=http --exclude-label #http", { includeLabels: ["http"], excludeLabels: ["http"] }],
  [" --firehose", { model: null }],
])("debug-log%s asks for %j", async (flags, params) => {
  const { grigri, sent } = await withLog();
  expect(await grigri(`debug-log${flags}`)).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(sent("debug-log")).toMatchObject([params]);
});

test.each([
  ["--tail --limit 1", "cannot be combined"],
  ["--no-tail -n 1", "cannot be combined"],
  ["--limit 1 -n 1", "cannot be combined"],
  ["--replay -n 1", "cannot be combined"],
  ["-i web,db", '"web,db" can match nothing'],
  ["--include-module juju.*", '"juju.*" can match nothing'],
  [`-x ${"a".repeat(257)}`, "256 characters"],
  ["--retry-delay 2s", "needs --retry"],
  ["--retry --retry-delay 0", "at least 100ms"],
])("refuses case %#, and sends nothing", async (flags, message) => {
  const { grigri, received } = await withLog();
  expect(await grigri(`debug-log ${flags}`)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect(received).toEqual([]);
});

test.each(["--location", "--include-labels cmr"])("warns that %s does nothing", async (flags) => {
  const { grigri } = await withLog();
  expect(await grigri(`debug-log ${flags}`)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`WARNING ${flags}`),
  });
});

test("names each line's model under --firehose, and stops at the limit", async () => {
  const { grigri } = await withLog({ ...entry, model: "shop" }, entry);
  const line = "debug-log --firehose --replay --limit 1 --utc";
  expect((await grigri(`${line} --date --ms`)).stdout).toBe("shop unit-web-0: 1970-01-01 00:00:01.500 INFO m hello\n");
  expect(JSON.parse((await grigri(`${line} --format json`)).stdout)).toMatchObject({
    model: "shop",
    tag: "unit-web-0",
  });
});

test("--retry waits for the controller, and says so once", async () => {
  let failures = 2;
  const controller = () => (failures-- > 0 ? { error: { code: "unavailable", message: "starting" } } : { result: {} });
  const { grigri, sent } = await cli({ controller, "debug-log": eventLines([entry]) });
  expect(await grigri("debug-log --retry --retry-delay 100ms")).toEqual({
    code: 0,
    stdout: expect.stringContaining("hello"),
    stderr: 'Cannot reach controller "dev"; trying until it answers.\n',
  });
  expect(sent("controller")).toHaveLength(3);
});

test("--retry outlasts connections that fail", async () => {
  const { grigri, files } = await cli();
  const { record, server } = await standIn(({ name }, response) =>
    response.end(name === "debug-log" ? `${eventLines([entry])}{"end":true}\n` : '{"result":{}}'),
  );
  let failures = 5;
  server.on("connection", (socket) => failures-- > 0 && socket.destroy());
  files.saveController("dev", record);
  expect(await grigri("debug-log -m dev:shop --retry --retry-delay 100ms")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("hello"),
    stderr: expect.stringContaining("trying until it answers"),
  });
});
