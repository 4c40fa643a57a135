import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

test("the controller loads without running the YAML library", () => {
  const folder = mkdtempSync(join(tmpdir(), "grigri-lazy-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  spawnSync(process.execPath, ["dist/controller.mjs"], { env: { NODE_V8_COVERAGE: folder } });
  const { result } = JSON.parse(readFileSync(join(folder, readdirSync(folder)[0]), "utf8"));
  const { functions } = result.find(({ url }) => url.endsWith("/controller.mjs"));
  // esbuild wraps a library's file in a function of that file's name.
  const library = functions.find(({ functionName }) => functionName.endsWith("/yaml/dist/index.js"));
  expect(library.ranges[0].count).toBe(0);
});
