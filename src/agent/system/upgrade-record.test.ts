import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../client/stand-in.fixture.ts";
import { Programs, runChosenProgram } from "./upgrade-record.ts";

function machine() {
  const root = temporaryFolder();
  const programs = new Programs(root);
  const install = (name, content?) => {
    const code = `globalThis.ran = "${name}"`;
    const sha256 = createHash("sha256").update(code).digest("hex");
    mkdirSync(dirname(programs.path(sha256)), { recursive: true });
    writeFileSync(programs.path(sha256), content ?? code);
    return sha256;
  };
  const start = async () => ((await runChosenProgram(root)) ? globalThis.ran : "first");
  return { programs, install, start };
}

test("a trial gets one start, and then the machine goes back and keeps why", async () => {
  const { programs, install, start } = machine();
  const [current, sha256] = [install("old"), install("new")];
  programs.write({ current, trial: { sha256, started: false } });
  expect([await start(), await start()]).toEqual(["new", "old"]);
  expect(programs.read()).toEqual({ version: 1, current, failure: { sha256, reason: expect.stringMatching(/ended/) } });
});

test("a program that does not match its hash never runs, and a damaged record is as good as none", async () => {
  const { programs, install, start } = machine();
  programs.write({ current: install("old", "torn"), trial: { sha256: install("new", "torn"), started: false } });
  expect(await start()).toBe("first");
  expect(programs.read().failure.reason).toMatch(/hash/);
  writeFileSync(programs.recordFile, "\0\0");
  expect(await start()).toBe("first");
});
