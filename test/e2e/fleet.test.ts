/** The benchmarks of scale, at their smallest. No time is checked. */
import { readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "./harness/sandbox.ts";

class Patient extends Sandbox {
  commandMs = 590_000;
}

test("every row is measured, and a restart runs no hook and writes nothing to the cloud", async () => {
  const plot = join(tmpdir(), `grigri-plot-${process.pid}.svg`);
  const sizes = {
    GRIGRI_BENCH_UNITS: "200",
    GRIGRI_BENCH_MODELS: "3",
    GRIGRI_BENCH_IDLE_SECONDS: "1",
    GRIGRI_BENCH_CHURN_SECONDS: "1",
  };
  const sandbox = new Patient({ ...sizes, GRIGRI_BENCH_PLOT: plot });
  onTestFinished(() => {
    rmSync(plot, { force: true });
    return sandbox.close();
  });

  const groups = ["fleet", "growth", "idle", "churn"];
  const { status, stdout, stderr } = await sandbox.node("scripts/run.mjs", ["bench/main.ts", ...groups]);
  expect(status, stderr).toBe(0);
  expect(stdout.match(/^\| `.*` \| .* \| \d/gm)).toHaveLength(16);
  expect(stdout).not.toContain("NaN");
  expect(stdout).toMatch(/`restart-hooks`.*\| 0 hooks \|/);
  expect(stdout).toMatch(/`restart-writes`.*\| 0 writes \|/);
  expect(readFileSync(plot, "utf8").match(/<circle cx="[\d.]+" cy="[\d.]+"/g)).toHaveLength(8);
});
