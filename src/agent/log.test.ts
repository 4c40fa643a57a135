import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { systemClock, systemRandom } from "../host/system.ts";
import { AgentLog } from "./log.ts";
import { spoolFile } from "./system/log-files.ts";

let path: string;
beforeEach(() => {
  path = join(mkdtempSync(join(tmpdir(), "grigri-spool-")), "spool");
});
afterEach(() => rmSync(join(path, ".."), { recursive: true }));

function start(answer = () => new Promise(() => {})) {
  const sent = [];
  const ports = { clock: systemClock(), random: systemRandom, log() {}, logSpool: spoolFile(path) };
  const log = new AgentLog("0", ports, (batch) => sent.push(batch) && answer());
  log.resume();
  const say = (...messages) => {
    for (const message of messages) log.note("INFO", message);
    log.flush();
  };
  return { log, sent, say, messages: () => sent.flatMap(({ entries }) => entries.map(({ message }) => message)) };
}

test("the next agent sends unacknowledged batches first, exactly as they were", () => {
  const first = start();
  first.say("one", "two");
  first.log.note("INFO", "three");
  first.log.stop();
  const second = start();
  second.say("four");
  expect(second.messages()).toEqual(["one", "two", "three", "four"]);
  expect(second.sent.slice(0, 2)).toEqual(first.sent);
  expect(second.sent.map(({ position }) => position.first)).toEqual([0, 2, 0]);
});

test("a death in the middle of a write leaves a marker", () => {
  start().say("one");
  appendFileSync(path, '\n{"version":1,"ba');
  const second = start();
  second.say("two");
  expect(second.messages()).toEqual(["one", expect.stringContaining("ended abruptly"), "two"]);
});

test("acknowledged batches do not pile up", async () => {
  const { say } = start(async () => {});
  for (let i = 0; i < 100; i++) await say("x".repeat(10_000));
  expect(spoolFile(path).read().length).toBeLessThan(30);
});
