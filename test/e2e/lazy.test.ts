import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

test("the controller loads without running what an idle one does not need", () => {
  const folder = mkdtempSync(join(tmpdir(), "grigri-lazy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  spawnSync(process.execPath, ["dist/controller.mjs"], { env: { NODE_V8_COVERAGE: folder } });
  const { result } = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), "utf8"));
  const { functions } = result.find(({ url }) => url.endsWith("/controller.mjs"));
  // esbuild wraps a file that may be loaded late in a function of that file's name.
  for (const part of [
    "/yaml/dist/",
    "/pg/lib/",
    "/@peculiar/x509/",
    "juju-api/sockets.ts",
    "api/dashboard-page.ts",
    "charmhub/",
  ]) {
    const files = functions.filter(({ functionName }) => functionName.includes(part));
    expect([part, ...new Set(files.map(({ ranges }) => ranges[0].count))]).toEqual([part, 0]);
  }
});
