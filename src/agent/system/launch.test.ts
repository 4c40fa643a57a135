import {
  closeSync,
  existsSync,
  mkdtempSync,
  openSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { afterAll, describe, expect, test } from "vitest";
import { identify } from "../../host/processes.ts";
import { findProgram } from "./hook-file.ts";
import { Launcher } from "./launch.ts";

const cwd = realpathSync(mkdtempSync(join(tmpdir(), "grigri-launch-")));
afterAll(() => rmSync(cwd, { recursive: true }));
const perl = findProgram("perl", process.env.PATH);
let runs = 0;

async function run(launcher, argv, { env = {}, record = () => {} } = {}) {
  const outputs = ["out", "err"].map((name) => {
    const path = join(cwd, `${name}${runs++}`);
    return { path, writeEnd: openSync(path, "w+") };
  });
  try {
    const ending = await launcher.run({ argv, cwd, env: { PATH: "/usr/bin:/bin", ...env }, outputs, record });
    const [stdout, stderr] = outputs.map(({ path }) => readFileSync(path, "utf8"));
    return { ...ending, stdout, stderr };
  } finally {
    for (const { writeEnd } of outputs) closeSync(writeEnd);
  }
}

const sh = (script, ...args) => ["/bin/sh", "-c", script, "sh", ...args];

async function gone(pid) {
  while (identify(pid)) await pause(10);
}

describe.each([
  ["Perl", perl],
  ["a shell", undefined],
  ["a Perl that has gone", join(cwd, "perl")],
])("from %s", (_name, program) => {
  const launcher = new Launcher(program);

  test("a program gets its words, folder and variables as they are, and no input", async () => {
    const script = 'printf "[%s]" "$@" "$A" "$EMPTY" "$(pwd)" "$(cat)"; echo oh >&2; exit 3';
    const env = { A: "ü 'x'\n=$y", EMPTY: "" };
    const stdout = `[][a b][${env.A}][][${cwd}][]`;
    const expected = { code: 3, ending: "exit status 3", stdout, stderr: "oh\n" };
    expect(await run(launcher, sh(script, "", "a b"), { env })).toEqual(expected);
    const names = (await run(launcher, ["/usr/bin/env"])).stdout.match(/^\w+/gm);
    expect(names.filter((name) => !["_", "SHLVL"].includes(name)).sort()).toEqual(["PATH", "PWD"]);
  });

  test("it leads a group of its own, under the pid that was recorded", async () => {
    let pid = 0;
    const result = await run(launcher, sh("echo $$; kill -TERM -$$"), { record: (given) => (pid = given) });
    expect(result).toMatchObject({ code: 143, ending: "killed by SIGTERM", stdout: `${pid}\n` });
  });

  test("what cannot be recorded does not run, and holds up nothing", async () => {
    let pid = 0;
    const record = (given) => {
      pid = given;
      throw new Error("the disk is full");
    };
    await expect(run(launcher, sh("touch ran"), { record })).rejects.toThrow("the disk is full");
    await gone(pid);
    expect((await run(launcher, sh("true"))).code).toBe(0);
    expect(existsSync(join(cwd, "ran"))).toBe(false);
  });

  test("what is killed before its release is not run by the next", async () => {
    const record = (pid) => process.kill(-pid, "SIGKILL");
    expect((await run(launcher, sh("touch ran"), { record })).ending).toBe("killed by SIGKILL");
    expect((await run(launcher, sh("echo next"))).stdout).toBe("next\n");
    expect(existsSync(join(cwd, "ran"))).toBe(false);
  });

  test("a file that cannot be run ends as in a shell, and one with no interpreter gets sh", async () => {
    writeFileSync(join(cwd, "plain"), "echo plain", { mode: 0o755 });
    expect((await run(launcher, [join(cwd, "plain")])).stdout).toBe("plain\n");
    expect(await run(launcher, [join(cwd, "absent")])).toMatchObject({
      code: 127,
      stderr: expect.stringContaining("absent"),
    });
    expect((await run(launcher, [cwd])).code).toBe(126);
    await expect(run(launcher, sh("true"), { env: { A: "x\0B\0y" } })).rejects.toThrow(/NUL|null/);
  });

  test("programs run side by side", async () => {
    const flag = `flag${runs}`;
    const both = [sh(`until [ -e ${flag} ]; do sleep 0.02; done`), sh(`touch ${flag}`)].map((argv) =>
      run(launcher, argv),
    );
    expect((await Promise.all(both)).map(({ code }) => code)).toEqual([0, 0]);
  });
});

test("a program whose helper is killed fails and is ended, and the next has a new helper", async () => {
  const launcher = new Launcher(perl);
  const lost = await run(launcher, sh("echo $$; kill -KILL $PPID; exec sleep 100"));
  expect(lost.ending).toBe("the process that started it was killed");
  await gone(Number(lost.stdout));
  const parent = Number((await run(launcher, sh("echo $PPID"))).stdout);
  expect(parent).not.toBe(process.pid);
  expect((await run(launcher, sh("echo $PPID"))).stdout).toBe(`${parent}\n`);
});
