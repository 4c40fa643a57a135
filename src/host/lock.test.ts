import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bundling } from "../../scripts/bundling.mjs";
import { openDatabase } from "../store/sqlite.ts";
import { packageFile } from "./installation.ts";
import { tryLock } from "./lock.ts";

/** Tries each lock that it is sent. With `child`, it then starts a process that outlives it. */
const rivalSource = `
  import { spawn } from "node:child_process";
  import { openDatabase } from "../store/sqlite.ts";
  import { tryLock } from "./lock.ts";
  process.on("message", ({ path, child }) => {
    const won = tryLock(path, openDatabase) !== undefined;
    process.send({ won, child: child && spawn("sleep", ["60"], { stdio: "ignore" }).pid });
  });
  process.send("ready");`;

const folder = mkdtempSync(join(tmpdir(), "grigri-lock-"));
const script = packageFile(`.cache/lock-rival-${process.pid}.mjs`);
const rivals: ChildProcess[] = [];

async function startRival() {
  const rival = fork(script, { execArgv: [] });
  rivals.push(rival);
  await once(rival, "message");
  return rival;
}

async function ask(rival: ChildProcess, request: object) {
  rival.send(request);
  return (await once(rival, "message"))[0];
}

beforeAll(async () => {
  mkdirSync(packageFile(".cache"), { recursive: true });
  const stdin = { contents: rivalSource, resolveDir: packageFile("src/host") };
  await build({ ...bundling, stdin, outfile: script });
});

afterAll(() => {
  for (const rival of rivals) rival.kill("SIGKILL");
  for (const path of [folder, script]) rmSync(path, { recursive: true });
});

test("exactly one of several racing processes gets it", async () => {
  const racers = await Promise.all([1, 2, 3, 4].map(startRival));
  for (let round = 0; round < 100; round++) {
    const answers = await Promise.all(racers.map((rival) => ask(rival, { path: join(folder, `race-${round}`) })));
    expect(answers.filter(({ won }) => won)).toHaveLength(1);
  }
});

test("kill -9 frees it, though the holder's child lives on", async () => {
  const path = join(folder, "killed");
  const holder = await startRival();
  const { child } = await ask(holder, { path, child: true });
  expect(tryLock(path, openDatabase)).toBeUndefined();
  holder.kill("SIGKILL");
  await once(holder, "exit");
  const lock = tryLock(path, openDatabase);
  process.kill(child);
  expect(lock?.intact()).toBe(true);
  lock?.release();
});

test("a failed try in the holder's own process does not drop it, and a release does", async () => {
  const path = join(folder, "own");
  const rival = await startRival();
  const lock = tryLock(path, openDatabase);
  expect(tryLock(path, openDatabase)).toBeUndefined();
  expect((await ask(rival, { path })).won).toBe(false);
  lock?.release();
  expect((await ask(rival, { path })).won).toBe(true);
});

test("notices that its file was deleted", () => {
  const path = join(folder, "deleted");
  const lock = tryLock(path, openDatabase);
  rmSync(path);
  expect(lock?.intact()).toBe(false);
  lock?.release();
});

test("a file that cannot be made is an error, not a rival", () => {
  expect(() => tryLock(join(folder, "no/such/folder"), openDatabase)).toThrow(/cannot lock/);
});
