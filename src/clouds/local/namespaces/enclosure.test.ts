import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { bundling } from "../../../../scripts/bundling.mjs";
import { eventually, hasNamespaces, image } from "../../../../test/contract/local-rig.ts";
import { systemPath } from "../host.ts";
import { Cgroups } from "./cgroup.ts";
import { tryEnclosure } from "./trial.ts";

describe.runIf(hasNamespaces && !image)("the first stage of a boot", () => {
  let scratch: string;
  let canary: string;

  beforeEach(() => {
    // Where machines can see it, so that faults also reach the steps after the pivot.
    scratch = mkdtempSync("/var/lib/grigri-test-");
    canary = join(scratch, "canary");
    writeFileSync(canary, "host");
    mkdirSync(join(scratch, "bin"));
  });
  afterEach(() => {
    const [content, left] = [readFileSync(canary, "utf8"), readdirSync(scratch)];
    rmSync(scratch, { recursive: true });
    expect(content).toBe("host");
    expect(left).toEqual(["bin", "canary"]);
  });

  /** Boots with `program` doing `fault` when its arguments match, and a second stage that overwrites the canary. */
  function bootWith(program: string, pattern: string, fault: string): Promise<void> {
    const shim = `#!/bin/sh\nPATH=${systemPath}\ncase "$*" in ${pattern}) ${fault};; esac\nexec ${program} "$@"\n`;
    writeFileSync(join(scratch, "bin", program), shim, { mode: 0o755 });
    const secondStage = [`echo machine >${canary}; echo ready >&3`] as const;
    return tryEnclosure(scratch, { path: `${scratch}/bin:${systemPath}`, secondStage });
  }

  test("without a fault, the second stage writes to the overlay", async () => {
    await expect(bootWith("mount", "never", ":")).resolves.toBeUndefined();
  });

  test("a trial whose caller is killed leaves no folder and no cgroup", async () => {
    const entry = fileURLToPath(new URL("trial.ts", import.meta.url));
    const contents = `import { tryEnclosure } from ${JSON.stringify(entry)};
      await tryEnclosure(${JSON.stringify(scratch)}, { record: () => new Promise(() => console.log("started")) });`;
    const outfile = join(scratch, "bin/caller.mjs");
    await build({ ...bundling, stdin: { contents, resolveDir: "/" }, outfile });
    const caller = spawn(process.execPath, [outfile]);
    await once(caller.stdout, "data");
    const folder = join(scratch, `${readdirSync(scratch).find((name) => name.startsWith("grigri-trial-"))}`);
    const traces = () => [folder, Cgroups.ofHost().pathOf(folder)].filter((path) => existsSync(path));
    expect(traces()).toHaveLength(2);
    caller.kill("SIGKILL");
    await eventually(() => expect(traces()).toEqual([]));
  });

  const steps = [
    { step: "binding the folder", program: "mount", pattern: "*--bind\\ /var/lib/*\\ /var/lib/*" },
    { step: "sealing the host", program: "perl", pattern: "*" },
    { step: "opening the folder", program: "mount", pattern: "*remount*" },
    { step: "the overlay", program: "mount", pattern: "*lowerdir*" },
    { step: "/proc", program: "mount", pattern: "*root/proc" },
    { step: "the pivot", program: "pivot_root", pattern: "*" },
    { step: "dropping the old root", program: "umount", pattern: "*" },
  ];

  test.each(steps)("stops if $step fails", async ({ program, pattern }) => {
    await expect(bootWith(program, pattern, "echo injected >&2; exit 1")).rejects.toMatchObject({ detail: "injected" });
  });

  test.each(steps)("stops if $step does nothing, yet reports success", async ({ program, pattern }) => {
    await expect(bootWith(program, pattern, "exit 0")).rejects.toMatchObject({ code: "cloud-failed" });
  });

  test.each(steps.slice(2, -1))("the host is read-only to $step", async ({ program, pattern }) => {
    await expect(bootWith(program, pattern, `echo stray >${canary}; exit 1`)).rejects.toMatchObject({
      detail: expect.stringContaining("Read-only file system"),
    });
  });
});
